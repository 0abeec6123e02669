//! Has a C compiler compare our declarations with OpenSSL's headers.

use std::io::Write;
use std::mem::offset_of;
use std::process::{Command, Stdio};

use super::{names, slot, sys};

/// A function's name, and the Rust types of its arguments and result.
pub type Prototype = (&'static str, &'static [&'static str], &'static str);

const HEADERS: &str = "conf core_dispatch core_names core_object decoder encoder err evp kdf params \
                       pem prov_ssl provider rand rsa store";

/// GCC's `-Wcast-function-type` takes all pointers for one type, and compares integers by width.
fn c_type(rust: &str) -> &str {
    match rust {
        "" | "()" => "void",
        "c_int" => "int",
        "c_uint" => "unsigned",
        "c_long" => "long",
        "usize" => "size_t",
        "u64" => "uint64_t",
        "Raw" | "RawCallback" | "Visitor" => "void *",
        pointer if pointer.starts_with('*') => "void *",
        other => panic!("no C type is known for {other}"),
    }
}

fn cast((_, arguments, returns): &Prototype, function: &str) -> String {
    let mut arguments: Vec<_> = arguments.iter().map(|rust| c_type(rust)).collect();
    // The compiler lets any function be cast to `void (*)(void)`, so this one is compared exactly.
    if arguments.is_empty() {
        arguments.push("void");
        let exact = format!("{} (*)(void)", c_type(returns));
        if !exact.starts_with("void *") {
            return holds(&format!("_Generic({function}, {exact}: 1, default: 0)"));
        }
    }
    let (returns, arguments) = (c_type(returns), arguments.join(", "));
    format!("(void)({returns} (*)({arguments})){function};\n")
}

fn holds(condition: &str) -> String {
    format!("_Static_assert({condition}, \"\");\n")
}

/// Every field is as wide as a pointer or padded to that, so offsets in words suit any target.
macro_rules! layout {
    ($c:literal, $rust:ty: $($field:ident),*) => {{
        let words = |bytes: usize| format!("{} * sizeof(void *)", bytes / size_of::<usize>());
        [
            holds(&format!("sizeof({}) == {}", $c, words(size_of::<$rust>()))),
            $(holds(&format!(
                "offsetof({}, {}) == {}", $c, stringify!($field), words(offset_of!($rust, $field))
            )),)*
        ].concat()
    }};
}

fn declarations() -> String {
    let mut c = String::new();
    for (name, value) in sys::CONSTANTS {
        c += &holds(&format!("{name} == {value}"));
    }
    for (name, value) in names::NAMES {
        c += &holds(&format!("!__builtin_strcmp({name}, {value:?})"));
    }
    for function in sys::FUNCTIONS {
        c += &cast(function, function.0);
    }
    c += "(void)(void (*)(int, int, void *, ...))ERR_set_error;\n";
    for (id, slot) in slot::SLOTS {
        c += &holds(&format!("OSSL_FUNC_{} == {id}", slot.0.to_uppercase()));
        c += &cast(slot, &format!("(OSSL_FUNC_{}_fn *)0", slot.0));
    }
    c += &layout!("OSSL_PARAM", sys::Param: key, data_type, data, data_size, return_size);
    c += &layout!("OSSL_DISPATCH", sys::Dispatch: function_id, function);
    c += &layout!("ERR_STRING_DATA", sys::ErrorString: error, string);
    c + &layout!("OSSL_ALGORITHM", sys::Algorithm:
        algorithm_names, property_definition, implementation, algorithm_description)
}

/// The host's compiler, and the board's when `cargo xtask test` gives its command, a word a line.
fn compilers() -> Vec<String> {
    let cross = std::env::var("TEASEL_CROSS_CC");
    ["cc".to_owned()].into_iter().chain(cross).collect()
}

fn compiles(compiler: &str, statements: &str) -> Result<(), String> {
    let include = |name| format!("#include <openssl/{name}.h>\n");
    let includes: String = HEADERS.split_whitespace().map(include).collect();
    let source = format!("#include <stddef.h>\n{includes}void check(void) {{\n{statements}}}\n");
    let mut words = compiler.lines();
    let mut child = Command::new(words.next().expect("a compiler's name"))
        .args(words)
        .args(["-fsyntax-only", "-Werror=cast-function-type", "-xc", "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("the C compiler starts");
    let mut input = child.stdin.take().expect("a pipe was asked for");
    input.write_all(source.as_bytes()).expect("it reads");
    drop(input);
    let output = child.wait_with_output().expect("it ends");
    let complaints = String::from_utf8_lossy(&output.stderr).into_owned();
    output.status.success().then_some(()).ok_or(complaints)
}

#[test]
fn declarations_match_the_headers() {
    for compiler in compilers() {
        if let Err(complaints) = compiles(&compiler, &declarations()) {
            panic!("{compiler}:\n{complaints}");
        }
    }
}

#[test]
fn a_wrong_declaration_is_noticed() {
    let wrong = cast(&("", &["Raw", "Raw", "Raw"], "c_int"), "EVP_DigestUpdate");
    for compiler in compilers() {
        let complaints = compiles(&compiler, &wrong).expect_err("a length is no pointer");
        assert!(complaints.contains("cast-function-type"), "{complaints}");
    }
}
