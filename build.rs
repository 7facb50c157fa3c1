//! Compiles the C half of the variadic exports and names the shared library.

fn main() {
    let shim = "src/capi/variadic.c";
    println!("cargo::rerun-if-changed={shim}");
    cc::Build::new().file(shim).compile("asdf_variadic");
    println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libasdf.so.0");
    // Its handlers of SIGBUS and of `fork()` must outlast a `dlclose`.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
}
