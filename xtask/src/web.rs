//! Joins the editor's page and its engine, as WebAssembly, into one HTML file.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use fcm_web::Bytes;
use fcm_web::page::{FILES, examples};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Map, json};

use crate::process::{printed, succeed};

const TARGET: &str = "wasm32-unknown-unknown";
const MOST_BYTES: usize = 3_000_000;
/// All is inside the file, so the page may ask nothing of any address.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval' data:; \
    style-src 'unsafe-inline'; worker-src blob:; img-src data: blob:; base-uri 'none'; form-action 'none'";

pub fn run() -> Result<()> {
    let folder = crate::target().join("web");
    let wasm = compile(&folder)?;
    let mut bindgen = Command::new(bindgen(&folder)?);
    bindgen.args(["--target=no-modules", "--no-typescript", "--remove-name-section", "--out-dir"]);
    succeed(bindgen.arg(&folder).arg(wasm))?;
    let glue = fs::read_to_string(folder.join("fcm_web.js"))?;
    let page = join(&glue, &fs::read(folder.join("fcm_web_bg.wasm"))?)?;
    let path = crate::target().join("fcm-editor.html");
    fcm_io::replace_file(&path, page.as_bytes())?;
    println!("{} has {:.2} MB", path.display(), page.len() as f64 / 1e6);
    ensure!(page.len() < MOST_BYTES, "that is too large to send round");
    Ok(())
}

/// `FCM_WASM_RUST` may name the folder of another Rust, for a machine whose own cannot get the target.
fn compile(folder: &Path) -> Result<PathBuf> {
    let rustc = std::env::var_os("FCM_WASM_RUST").map(|rust| Path::new(&rust).join("bin/rustc"));
    let rustc = rustc.unwrap_or("rustc".into());
    let library =
        printed(Command::new(&rustc).args(["--print=target-libdir", "--target", TARGET]))?;
    ensure!(Path::new(library.trim()).exists(), "first run: rustup target add {TARGET}");

    // Messages of panics name source files, and the file is passed on.
    let home = std::env::home_dir().unwrap_or_default();
    let cargo_home = std::env::var_os("CARGO_HOME").map_or(home.join(".cargo"), PathBuf::from);
    let registries = cargo_home.join("registry/src").read_dir().into_iter().flatten().flatten();
    let unnamed = registries.map(|registry| registry.path()).chain([crate::root().to_owned()]);
    let mut flags: Vec<_> =
        unnamed.map(|path| format!("--remap-path-prefix={}=", path.display())).collect();
    flags.push("-Ctarget-feature=+simd128".into());
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["rustc", "--locked", "--package=fcm-web", "--crate-type=cdylib", "--profile=web"]);
    cargo.args(["--no-default-features", "--features=parquet", "--target", TARGET, "--target-dir"]);
    succeed(
        cargo.arg(folder).env("RUSTC", rustc).env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")),
    )?;
    Ok(folder.join(TARGET).join("web/fcm_web.wasm"))
}

/// The program must be of the library's version, so it is installed beside the build.
fn bindgen(folder: &Path) -> Result<PathBuf> {
    let id = printed(Command::new(env!("CARGO")).args(["pkgid", "wasm-bindgen"]))?;
    let version = id.trim().rsplit('@').next().context("wasm-bindgen has no version")?;
    let root = folder.join(format!("bindgen-{version}"));
    if !root.join("bin").exists() {
        let mut install = Command::new(env!("CARGO"));
        install.args(["install", "--quiet", "--locked", "--debug", "--no-default-features"]);
        install.args(["wasm-bindgen-cli", "--bin=wasm-bindgen", "--version", version, "--root"]);
        succeed(
            install
                .arg(&root)
                .env("CARGO_PROFILE_DEV_DEBUG", "false")
                .env_remove("CARGO_TARGET_DIR"),
        )?;
    }
    Ok(root.join("bin/wasm-bindgen"))
}

fn join(glue: &str, wasm: &[u8]) -> Result<String> {
    let file = |name: &str| FILES.iter().find(|file| file.0 == name).map_or("", |file| file.1);
    // A module in a data URL has no folder, so modules find each other by bare names.
    let modules = FILES.iter().filter(|(name, _)| name.ends_with(".js")).map(|&(name, text)| {
        let text = text.replace(" from \"./", " from \"");
        (
            name.into(),
            format!("data:text/javascript;base64,{}", Bytes(text.into()).to_base64()).into(),
        )
    });
    let imports = json!({"imports": modules.collect::<Map<_, _>>()});

    let mut packed = GzEncoder::new(Vec::new(), Compression::best());
    packed.write_all(wasm)?;
    let examples =
        examples(|name| fs::read(crate::root().join("crates/fcm-cli/examples").join(name)))?;
    let worker = [glue, file("worker.js")].concat();
    let built_in = json!({"examples": examples, "worker": Bytes(worker.into()), "wasm": Bytes(packed.finish()?)});
    let sheets = FILES.iter().filter(|(name, _)| name.ends_with(".css"));
    let head = format!(
        "<meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <style>{}</style>\n\
         <script type=\"application/json\" id=\"built-in\">{built_in}</script>\n\
         <script type=\"importmap\">{imports}</script>\n\
         <script type=\"module\">import \"main.js\";</script>\n",
        sheets.map(|&(_, text)| text).collect::<String>()
    );
    let (before, rest) =
        file("index.html").split_once("<!-- files -->").context("no files in the page")?;
    let (_, after) = rest.split_once("<!-- end of files -->").context("no end of the files")?;
    Ok([before, &head, after].concat())
}
