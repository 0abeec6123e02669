#!/bin/sh
# Uses Teasel from outside the checkout, as its users do: by git URL, as packaged crates, and
# through `cargo install`. Each program runs against the software backend.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
libraries='teasel-descriptor gp-transport teasel-keyfile teasel-fleet'

cd "$checkout"
cargo build --quiet --package teasel-soft-tee
export TEASEL_LIBRARY="${CARGO_TARGET_DIR:-$checkout/target}/debug/libteasel_soft_tee.so"
export TEASEL_SOFT_STORE="$work/store"
export CARGO_TARGET_DIR="$checkout/target/consumers"
export CARGO_PROFILE_DEV_DEBUG=false

# A repository of the working tree, whose commit depends on the content alone.
repository=$CARGO_TARGET_DIR/repository
rm -rf "$repository"
mkdir -p "$repository"
tar --create --exclude=target --exclude=.git . | tar --extract --directory "$repository"
(
    cd "$repository"
    git init --quiet --initial-branch=main
    git add --all
    GIT_AUTHOR_DATE='@0 +0000' GIT_COMMITTER_DATE='@0 +0000' \
        git -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
        commit --quiet --message=snapshot
)

# consume NAME MANIFEST-LINES: builds and runs a new crate with these dependencies.
consume() {
    mkdir -p "$work/$1/src"
    printf '[package]\nname = "%s"\nedition = "2024"\n[dependencies]\n%s\n' "$1" "$2" >"$work/$1/Cargo.toml"
    cat >"$work/$1/src/main.rs" <<'RUST'
fn main() -> gp_transport::Result<()> {
    println!("{:x}", gp_transport::Tee::open()?.digest(gp_transport::Hash::Sha256, b"abc")?);
    Ok(())
}
RUST
    printed=$(cd "$work/$1" && cargo run --quiet)
    [ "$printed  -" = "$(printf abc | sha256sum)" ]
    echo "ok: $1"
}

consume by-git "gp-transport = { git = \"file://$repository\" }"

# shellcheck disable=SC2046,SC2086 # one option for each library
cargo package --quiet --allow-dirty $(printf -- '--package=%s ' $libraries)
for library in $libraries; do
    mkdir "$work/$library"
    version=$(cargo pkgid --package "$library" | sed 's/.*[#@]//')
    tar --extract --strip-components=1 --directory "$work/$library" \
        --file "$CARGO_TARGET_DIR/package/$library-$version.crate"
done
consume packaged "gp-transport = { path = \"../gp-transport\" }
[patch.crates-io]
teasel-descriptor = { path = \"../teasel-descriptor\" }"

cd "$work"
cargo install --quiet --debug --locked --root "$work" --git "file://$repository" teasel-cli
bin/teasel key create installed --type p256
bin/teasel key csr installed | openssl req -verify -noout
echo "ok: installed"

echo '3 passed, 0 failed'
