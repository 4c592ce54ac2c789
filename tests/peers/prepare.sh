# Sourced by the benchmarks: finds the data, builds the simulator and installs the Python peers.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}
work=$target/peers
python=$work/venv/bin/python
pip=("$python" -m pip --quiet --disable-pip-version-check)

export PICOREC_DATA=${PICOREC_DATA:-$root/../shared/data} PYTHONDONTWRITEBYTECODE=1
[ -d "$PICOREC_DATA/ml-100k" ] ||
    { echo "error: set PICOREC_DATA to the public data; see docs/accuracy.md" >&2; exit 1; }

cargo build --release --manifest-path "$root/sim/Cargo.toml" --bin picorec >&2
[ -x "$python" ] || python3 -m venv "$work/venv"
"${pip[@]}" install 'numpy>=2' >&2
