//! `cargo xtask test`.

use std::path::Path;

use crate::process::{Run, command, is_root};

/// Where the Vulkan loader looks for drivers on Debian and Ubuntu.
const DRIVER_FOLDERS: [&str; 3] =
    ["/usr/share/vulkan/icd.d", "/etc/vulkan/icd.d", "/usr/local/share/vulkan/icd.d"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Filters and options for `cargo test`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    if Path::new("/etc/debian_version").exists()
        && !has_vulkan()
        && std::env::var_os("TWINPASS_SKIP_GPU_TESTS").is_none()
    {
        eprintln!("This system has no Vulkan driver. Installing the software one, lavapipe.");
        let sudo = if is_root() { "" } else { "sudo" };
        command(&format!("{sudo} apt-get update")).run()?;
        command(&format!(
            "{sudo} apt-get install --yes --no-install-recommends mesa-vulkan-drivers libvulkan1"
        ))
        .run()?;
    }
    command("cargo test --workspace --no-fail-fast").args(&args.arguments).run()
}

fn has_vulkan() -> bool {
    let has_loader =
        command("/sbin/ldconfig -p").read().is_ok_and(|list| list.contains("libvulkan.so.1"));
    let is_named =
        ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].iter().any(|name| std::env::var_os(name).is_some());
    let has_files =
        |folder| std::fs::read_dir(folder).is_ok_and(|mut files| files.next().is_some());
    has_loader && (is_named || DRIVER_FOLDERS.into_iter().any(has_files))
}
