//! Has the C compiler compare `src/sys` with OpenSSL 1.1.1's own headers.
//!
//! cbindgen turns the Rust declarations back into C. `TEASEL_HOST_OPENSSL_1_1` names a root under
//! which OpenSSL 1.1.1's development package is unpacked.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use cbindgen::{Builder, Config, ItemType, Language};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const HEADERS: [&str; 10] = [
    "asn1", "bn", "conf", "ec", "engine", "err", "evp", "rand", "rsa", "x509",
];
const FUNCTIONS: [&str; 4] = ["library", "symmetric", "asymmetric", "pkey"];

#[test]
fn functions_have_the_headers_prototypes() -> Result<()> {
    let modules = [&["callbacks"], &FUNCTIONS[..]].concat();
    let prototypes = to_c(&modules, &[ItemType::Typedefs, ItemType::Functions], None)?;
    // cbindgen does not see that an optional alias of a function is a plain pointer too.
    let prototypes = prototypes.replace("Option<", "").replace("> ", " ");
    // Naming each function first makes one that the headers lack an error too.
    let mut source = String::from("void declared(void) {\n");
    for module in FUNCTIONS {
        for name in names_after("pub fn ", &read(module)?) {
            writeln!(source, "(void){name};")?;
        }
    }
    compile("functions", &format!("{source}}}\n{prototypes}"))
}

#[test]
fn constants_have_the_headers_values() -> Result<()> {
    let mut source = to_c(&["constants"], &[ItemType::Constants], Some("RUST_"))?;
    for name in names_after("pub const ", &read("constants")?) {
        writeln!(source, "_Static_assert(RUST_{name} == {name}, \"{name}\");")?;
    }
    compile("constants", &source)
}

#[test]
fn structures_have_the_headers_fields() -> Result<()> {
    let mut source = to_c(&["structs"], &[ItemType::Structs], Some("RUST_"))?;
    for definition in read("structs")?.split("pub struct ").skip(1) {
        let name = identifier(definition);
        for field in names_after("pub ", definition) {
            let [ours, theirs] = ["RUST_", ""].map(|prefix| format!("{prefix}{name}"));
            writeln!(
                source,
                "_Static_assert(offsetof({ours}, {field}) == offsetof({theirs}, {field}) && \
                 __builtin_types_compatible_p(__typeof__((({ours} *)0)->{field}), \
                 __typeof__((({theirs} *)0)->{field})), \"{name}.{field}\");"
            )?;
        }
    }
    compile("structures", &source)
}

fn path_of(module: &str) -> PathBuf {
    format!("src/sys/{module}.rs").into()
}

fn read(module: &str) -> Result<String> {
    Ok(fs::read_to_string(path_of(module))?)
}

fn identifier(text: &str) -> &str {
    let is_outside = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
    text.split(is_outside).next().unwrap_or_default()
}

fn names_after<'a>(keyword: &str, source: &'a str) -> Vec<&'a str> {
    let names: Vec<_> = source.split(keyword).skip(1).map(identifier).collect();
    assert!(!names.is_empty(), "found no {keyword}");
    names
}

fn to_c(modules: &[&str], items: &[ItemType], prefix: Option<&str>) -> Result<String> {
    let mut config = Config::default();
    config.language = Language::C;
    config.usize_is_size_t = true;
    config.export.item_types = items.to_vec();
    config.export.prefix = prefix.map(String::from);
    if items.contains(&ItemType::Structs) {
        let source = read("structs")?;
        let names = names_after("pub struct ", &source).into_iter();
        config.export.include = names.map(String::from).collect();
    }
    let builder = Builder::new().with_config(config);
    let builder = modules
        .iter()
        .map(|module| path_of(module))
        .fold(builder, Builder::with_src);
    let mut source = Vec::new();
    builder.generate()?.write(&mut source);
    Ok(String::from_utf8(source)?)
}

fn compile(name: &str, body: &str) -> Result<()> {
    let root = env::var_os("TEASEL_HOST_OPENSSL_1_1")
        .ok_or("TEASEL_HOST_OPENSSL_1_1 is not set; `cargo xtask test` sets it")?;
    let include = Path::new(&root).join("usr/include");
    let mut source = HEADERS
        .map(|header| format!("#include <openssl/{header}.h>\n"))
        .concat();
    source += "_Static_assert(OPENSSL_VERSION_NUMBER >> 12 == 0x10101, \"not 1.1.1\");\n";
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("engine-{name}.c"));
    fs::write(&file, source + body)?;
    let output = Command::new("cc")
        .args(["-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-isystem"])
        .arg(&include)
        .arg("-isystem")
        .arg(include.join(format!("{}-linux-gnu", env::consts::ARCH)))
        .arg(&file)
        .output()?;
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}
