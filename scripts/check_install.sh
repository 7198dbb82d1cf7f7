#!/usr/bin/env bash
# Install the committed tree as users do, from a wheel and from a git URL, each in a fresh
# environment outside the checkout, and run it there. Linux only: it cuts the network off.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-python3}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH FAIRVEIL_DATA FAIRVEIL_KEY

expect() {
  [ "$1" = "$2" ] || { echo "Expected '$2', got '$1'." >&2; exit 1; }
}

check() {
  local bin=$scratch/$1/bin job
  "$python" -m venv "$1"
  "$bin/pip" install -q --no-compile "$2"
  "$bin/python" - <<'PYTHON'
from importlib.resources import files
from importlib.util import find_spec

assert not find_spec("torch"), "The base install brought torch."
assert files("fairveil").joinpath("py.typed").is_file()
PYTHON
  "$bin/fairveil" --version
  echo "Ask Maria Okafor at maria@example.org." >in.txt
  job=(env HF_HUB_CACHE=empty unshare --net --map-root-user "$bin/fairveil" deidentify)
  job+=(--strategy token --quiet)
  expect "$("${job[@]}" in.txt --detector fast)" "Ask ENTNAME at ENTEMAIL."
  printf '%s\n' chat,text "7,Hier ist Jutta Brandmeier. Vielen Dank für den schönen Urlaub." \
    "7,Wann sind Sie geboren?" "7,12.03.1961" >chat.csv
  expect "$("${job[@]}" chat.csv --group chat)" "chat,text
7,Hier ist ENTNAME. Vielen Dank für den schönen Urlaub.
7,Wann sind Sie geboren?
7,ENTBIRTHDATE"
  # These read the word lists and the templates that the package carries.
  expect "$(echo "She is a nurse." | "$bin/fairveil" swap - --detector fast --quiet)" \
    "He is a nurse."
  "$bin/fairveil" deidentify in.txt --detector fast -o "$1.txt" --review "$1.html" --quiet
  grep -q "<html" "$1.html"
}

git clone -q "$checkout" source
"$python" -m venv builder
builder/bin/pip install -q build
# By way of the source distribution, so that a file which that lacks is missed here too.
builder/bin/python -m build --outdir dist source >build.log || { cat build.log; exit 1; }
expect "$(builder/bin/python -m zipfile -l dist/*.whl | awk '/^fairveil\// {print $1}' | sort)" \
  "$(git -C source/src ls-files | sort)"

expect "$(find dist -name '*.whl' -size +60000000c)" ""
check wheel "$(echo dist/*.whl)"
check git "git+file://$checkout"

# Each extra must work alone. Copying the wheel's environment is quicker than filling a new one.
add() {
  rm -rf extra
  cp -a wheel extra
  extra/bin/python -m pip install -q --no-compile "$@"
}
wheel=$(echo dist/*.whl)
fairveil=(extra/bin/python -m fairveil)

add "${wheel}[serve]"
"${fairveil[@]}" serve --port 0 --detector fast --strategy token 2>serve.log &
server=$!
trap 'kill "$server" 2>/dev/null || true; rm -rf "$scratch"' EXIT
until grep -qs Listening serve.log; do kill -0 "$server"; sleep 0.2; done
expect "$(curl -s "$(grep -o 'http://.*' serve.log)/deidentify" -d '{"data": "Ask Maria Okafor."}')" \
  '{"data":"Ask ENTNAME.","notices":[]}'
kill "$server"
wait "$server"

add "${wheel}[pdf]"
extra/bin/python - <<'PYTHON'
from PIL import Image, ImageDraw

picture = Image.new("RGB", (700, 80), "white")
ImageDraw.Draw(picture).text((20, 20), "Please ask Maria Okafor.", "black", font_size=32)
picture.save("scan.pdf", resolution=200)
PYTHON
unshare --net --map-root-user "${fairveil[@]}" deidentify scan.pdf -o clean.pdf --strategy token
extra/bin/pypdfium2 extract-text clean.pdf | grep -q "Please ask ENTNAME"

add "${wheel}[study]"
"$python" source/examples/make_tickets.py >labelled.csv
"${fairveil[@]}" study labelled.csv --label team --detector fast --seeds 1 -o study --quiet >/dev/null
grep -q "data:image" study/report.html

add "${wheel}[ray]"
expect "$("${fairveil[@]}" deidentify in.txt --engine ray --workers 1 --strategy token --quiet)" \
  "Ask ENTNAME at ENTEMAIL."

add presidio-analyzer pytest pytest-timeout
extra/bin/python -c "import presidio_analyzer"
extra/bin/python -m pytest -q --noconftest source/tests/docs/test_walks.py -k presidio
echo "The wheel, the git URL and each extra but [train] install and run."
