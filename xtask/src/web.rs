//! `cargo xtask web`: builds the demo page, and serves or tests it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use tiny_http::{Header, Request, Response, Server};

use crate::process::{Run, command, is_root, root, target};

const TARGET: &str = "wasm32-unknown-unknown";
/// The features of `twinpass-web`. Each is a module of its own, so the page loads only one.
const JOBS: [&str; 4] = ["align", "demosaic", "dilate", "vector"];
/// For one check. SwiftShader can take a minute over a large shader on a small machine.
const PATIENCE: Duration = Duration::from_secs(300);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Serve the page on this port of localhost
    #[arg(long, value_name = "PORT", conflicts_with = "test")]
    serve: Option<u16>,
    /// Drive the page, compare each job with its twin and compile every shader, in headless Chromium
    #[arg(long)]
    test: bool,
    /// Run only the checks whose name contains this, such as page, WebGPU or shaders
    #[arg(long, value_name = "TEXT", default_value = "", requires = "test")]
    only: String,
    /// The browser's command, for --test
    #[arg(long, default_value = "chromium")]
    browser: PathBuf,
    /// More flags for the browser, which may choose another adapter than SwiftShader
    #[arg(last = true)]
    browser_flags: Vec<String>,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let site = build(args.test)?;
    println!("The page is in {}", site.display());
    if args.test {
        return test(&site, args);
    }
    if let Some(port) = args.serve {
        let (server, url) = listen(port)?;
        println!("Serving {url}");
        server.incoming_requests().for_each(|request| send_file(&site, request));
    }
    Ok(())
}

fn build(with_checks: bool) -> anyhow::Result<PathBuf> {
    let libraries = command(&format!("rustc --print target-libdir --target {TARGET}")).read()?;
    if !Path::new(libraries.trim()).exists() {
        command(&format!("rustup target add {TARGET}")).run()?;
    }
    let (site, bindgen) = (target().join("web"), install_bindgen()?);
    fs::remove_dir_all(&site).ok();
    let module = target().join(TARGET).join("release/twinpass_web.wasm");
    for feature in JOBS.into_iter().chain(with_checks.then_some("checks")) {
        command(&format!("cargo build --release --package twinpass-web --target {TARGET}"))
            .args(["--features", feature])
            .run()?;
        Command::new(&bindgen)
            .args(["--target", "web", "--no-typescript", "--remove-name-section"])
            .args(["--out-name", feature, "--out-dir"])
            .args([&site, &module])
            .run()?;
    }
    for file in fs::read_dir(root().join("crates/web/page"))? {
        let file = file?;
        fs::copy(file.path(), site.join(file.file_name()))?;
    }
    Ok(site)
}

/// wasm-bindgen's command, which must have the version of the library, installed under `target`.
fn install_bindgen() -> anyhow::Result<PathBuf> {
    let id = command("cargo pkgid wasm-bindgen").read()?;
    let version = id.trim().rsplit('@').next().unwrap_or_default();
    let tools = target().join("tools");
    command(&format!("cargo install --debug wasm-bindgen-cli@{version} --bin wasm-bindgen --root"))
        .arg(&tools)
        .run()?;
    Ok(tools.join("bin/wasm-bindgen"))
}

fn listen(port: u16) -> anyhow::Result<(Server, String)> {
    let server = Server::http(("127.0.0.1", port)).map_err(|error| anyhow!(error))?;
    let url = format!("http://{}/", server.server_addr());
    Ok((server, url))
}

fn send_file(site: &Path, request: Request) {
    // The site is flat, and taking only the name keeps requests inside it.
    let url = request.url().split('?').next().unwrap_or_default();
    let path = site.join(Path::new(url).file_name().unwrap_or("index.html".as_ref()));
    let kind = match path.extension().and_then(|extension| extension.to_str()) {
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        Some("wasm") => "application/wasm",
        _ => "text/html",
    };
    let kind = Header::from_bytes("Content-Type", kind).expect("the header is ASCII");
    let response = File::open(path).map_or(Response::empty(404).boxed(), |file| {
        Response::from_file(file).with_header(kind).boxed()
    });
    // A browser may hang up.
    request.respond(response).ok();
}

struct Browser(Child);

impl Drop for Browser {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

fn test(site: &Path, args: &Args) -> anyhow::Result<()> {
    let (server, url) = listen(0)?;
    let profile = tempfile::tempdir()?;
    let mut browser = Command::new(&args.browser);
    browser
        .args(["--headless", "--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"])
        .args(["--disable-gpu-watchdog", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update"])
        .arg(format!("--user-data-dir={}", profile.path().display()))
        // Chromium does not start as root with its sandbox.
        .args(is_root().then_some("--no-sandbox"))
        .args(&args.browser_flags)
        .arg(format!("{url}test.html?only={}", args.only))
        .stderr(Stdio::null());
    let _browser = Browser(
        browser.spawn().with_context(|| format!("cannot start {}", args.browser.display()))?,
    );

    let (mut passed, mut failed, mut skipped) = (0, 0, 0);
    loop {
        let mut request =
            server.recv_timeout(PATIENCE)?.context("the browser stopped answering")?;
        if request.url() != "/report" {
            send_file(site, request);
            continue;
        }
        let line = std::io::read_to_string(request.as_reader())?;
        request.respond(Response::empty(204))?;
        match line.split(' ').next() {
            Some("done") => break,
            Some("ok") => passed += 1,
            Some("skipped") => skipped += 1,
            _ => failed += 1,
        }
        println!("{line}");
    }
    println!("browser: {passed} passed, {failed} failed, {skipped} skipped");
    ensure!(failed == 0 && passed > 0, "the browser test failed");
    Ok(())
}
