"""Exchange the genders in English text: pronouns, nouns, titles and given names."""
