"""Find the values of JSON, SQL, XML, YAML and vCard, with their columns and their offsets."""
