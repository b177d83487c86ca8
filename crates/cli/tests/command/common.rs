//! What the four jobs share: the backend, outputs that appear whole, help and logging.

use std::process::Command;

use crate::harness::{Folder, backends, binary};

/// Each job's arguments before `-o`, one of its inputs, and an output.
const JOBS: [(&str, &str, &str); 4] = [
    ("align a.png b.png", "a.png", "out.png"),
    ("demosaic a.png --cfa RGGB --method bilinear", "a.png", "out.png"),
    ("vector a.svg", "a.svg", "out.png"),
    ("dilate --depth a.pfm --motion a.flo --depth-kind linear", "a.flo", "out.flo"),
];

/// A folder with inputs for `JOBS`, whose outputs are each over a kilobyte.
fn inputs() -> Folder {
    let folder = Folder::new();
    let grey = |i: u32| ((i / 2).wrapping_mul(i / 2 + 7).wrapping_mul(0x9e37_79b1) >> 24) as u8;
    for (name, top) in [("a.png", 0), ("b.png", 90)] {
        let frame = image::GrayImage::from_fn(200, 150, |x, y| [grey((y + top) * 200 + x)].into());
        frame.save(folder.path(name)).unwrap();
    }
    folder.write("a.svg", r#"<svg xmlns="http://www.w3.org/2000/svg" width="600" height="600"><circle r="590"/></svg>"#);
    folder.write("a.pfm", [&b"Pf\n32 32\n-1\n"[..], bytemuck::cast_slice(&[1f32; 1024])].concat());
    folder.write("a.flo", [&b"PIEH\x20\0\0\0\x20\0\0\0"[..], &[0; 8192]].concat());
    folder
}

#[test]
#[cfg(unix)]
fn a_write_that_is_killed_or_refused_leaves_the_old_output() {
    let folder = inputs();
    for (job, _, output) in JOBS {
        let arguments = format!("{job} -o {output} --backend cpu");
        folder.write(output, "old");
        let names = folder.names();

        // Past this file size a write fails, as on a full disk, or else a signal ends the process.
        let refused = folder.run_after("ulimit -f 1; trap '' XFSZ", &arguments);
        assert_eq!(refused.status, Some(1), "{job}: {refused:?}");
        assert!(refused.stderr.contains(&format!("cannot write {output}")), "{refused:?}");
        assert_eq!(folder.names(), names, "{job}");
        assert_eq!(folder.read(output), b"old", "{job}");

        let killed = folder.run_after("ulimit -c 0; ulimit -f 1", &arguments);
        assert_eq!(killed.status, None, "{job}: {killed:?}");
        assert_eq!(folder.read(output), b"old", "{job}");

        folder.succeeds(&arguments);
        assert!(folder.read(output).len() > 1024, "{job}");
    }
}

#[test]
fn an_output_that_is_an_input_or_cannot_be_made_is_refused() {
    let folder = inputs();
    for (job, input, output) in JOBS {
        let before = folder.read(input);
        folder.fails(&format!("{job} -o ./{input}"), 2, &[input]);
        assert_eq!(folder.read(input), before);
        folder.fails(&format!("{job} -o missing/{output}"), 1, &["missing"]);
    }
}

#[test]
#[cfg(unix)]
fn a_linked_output_is_written_through_and_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = inputs();
    folder.write("real.png", "old");
    std::fs::set_permissions(folder.path("real.png"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.png", folder.path("link.png")).unwrap();
    folder.succeeds("vector a.svg -o link.png");
    assert!(folder.path("link.png").is_symlink());
    assert_eq!(image::open(folder.path("real.png")).unwrap().width(), 600);
    assert_eq!(folder.path("real.png").metadata().unwrap().permissions().mode() & 0o777, 0o640);

    symlink("a.png", folder.path("input.png")).unwrap();
    folder.fails("align a.png b.png -o input.png", 2, &["also an input"]);
}

#[test]
#[cfg(unix)]
fn a_link_may_lead_to_a_new_file_and_a_protected_file_stays() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = inputs();
    symlink("new.png", folder.path("link.png")).unwrap();
    folder.succeeds("vector a.svg -o link.png");
    assert!(folder.path("link.png").is_symlink() && folder.read("new.png").starts_with(b"\x89PNG"));

    folder.write("kept.png", "old");
    std::fs::set_permissions(folder.path("kept.png"), PermissionsExt::from_mode(0o444)).unwrap();
    folder.fails("vector a.svg -o kept.png", 1, &["kept.png", "write-protected"]);
    assert_eq!(folder.read("kept.png"), b"old");
}

#[test]
#[cfg(unix)]
fn streams_get_the_same_bytes_as_files() {
    let folder = inputs();
    for (job, input, output) in JOBS {
        folder.succeeds(&format!("{job} -o {output}"));
        for stream in ["-", "/dev/stdout"] {
            folder.write("log", "kept");
            let arguments = format!("{} -o {stream}", job.replace(input, "-"));
            let outcome = folder.run_after(&format!("exec <{input} >>log"), &arguments);
            assert_eq!(outcome.status, Some(0), "{arguments}: {outcome:?}");
            assert!(
                folder.read("log") == [&b"kept"[..], &folder.read(output)].concat(),
                "{arguments}"
            );
        }
    }
    assert_eq!(folder.run_after("exec >>a.svg", "vector a.svg -o -").status, Some(2));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_standard_error_does_not_stop_a_batch() {
    let folder = inputs();
    folder.write("bad.svg", "<");
    let outcome = folder.run_after("exec 2>/dev/full", "vector bad.svg a.svg -o out");
    assert!(outcome.status == Some(1) && folder.path("out/a.png").exists(), "{outcome:?}");
}

#[test]
fn a_picture_that_another_svg_links_is_not_replaced() {
    let folder = inputs();
    let (picture, other) = (folder.read("a.png"), folder.read("b.png"));
    folder.write("b.svg", r#"<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><image href="a.png"/></svg>"#);
    folder.fails("vector a.svg b.svg -o .", 2, &["a.png is also an input"]);
    assert!(folder.read("a.png") == picture && folder.read("b.png") != other);
}

#[test]
#[cfg(unix)]
fn a_signal_leaves_no_hidden_file() {
    use std::os::unix::process::ExitStatusExt;

    let folder = inputs();
    assert_eq!(folder.run_command(Command::new("mkfifo").arg("never.svg")).status, Some(0));
    let (names, old) = (folder.names(), folder.read("a.png"));
    // The new a.png stays hidden until the batch ends, and nothing ever comes down the pipe.
    let mut command = Command::new(binary());
    command.args(["vector", "a.svg", "never.svg", "-o", "."]).env("RAYON_NUM_THREADS", "1");
    let mut child = command.current_dir(folder.path(".")).spawn().unwrap();
    while folder.names() == names {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    folder.run_command(Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]));
    assert_eq!(child.wait().unwrap().signal(), Some(15));
    assert!(folder.names() == names && folder.read("a.png") == old);
}

#[test]
#[cfg(all(unix, feature = "gpu"))]
fn without_a_driver_only_the_gpu_backend_fails() {
    const NO_DRIVER: &str = "export WGPU_BACKEND=noop";
    let folder = inputs();
    for (job, _, output) in JOBS {
        let outcome = folder.run_after(NO_DRIVER, &format!("--backend gpu {job} -o {output}"));
        assert!(
            outcome.status == Some(1) && outcome.stderr.contains("no GPU adapter"),
            "{outcome:?}"
        );
        assert!(!folder.path(output).exists());
        assert_eq!(folder.run_after(NO_DRIVER, &format!("{job} -o {output}")).status, Some(0));
        std::fs::remove_file(folder.path(output)).unwrap();
    }
    assert!(folder.run_after(NO_DRIVER, "info").stdout.contains("no adapter"));
}

#[test]
fn the_demo_writes_a_picture_of_each_job() {
    for backend in backends() {
        let folder = Folder::new();
        let outcome = folder.succeeds(&format!("demo --backend {backend}"));
        assert_eq!(outcome.stdout.matches(" ms ").count(), 4, "{outcome:?}");
        for job in ["align", "demosaic", "vector", "dilate"] {
            let picture = image::open(folder.path(&format!("twinpass-demo/{job}.png"))).unwrap();
            let colours: std::collections::HashSet<_> =
                picture.into_rgba8().pixels().copied().collect();
            assert!(colours.len() > 3, "{job} on {backend} has {} colours", colours.len());
        }
    }
}

#[test]
fn every_command_has_an_example_and_completions() {
    let folder = Folder::new();
    let completions = folder.succeeds("completions bash").stdout;
    for command in ["align", "demosaic", "vector", "dilate", "info", "demo", "completions"] {
        let help = folder.succeeds(&format!("{command} --help")).stdout;
        let (_, examples) = help.split_once("Example").expect(command);
        assert!(examples.contains(&format!("twinpass {command}")), "{help}");
        assert!(completions.contains(command));
    }
}

#[test]
fn rust_log_shows_the_time_of_each_stage() {
    let folder = inputs();
    for (job, _, output) in JOBS {
        let mut command = Command::new(binary());
        command.args(job.split(' ')).args(["-o", output]).env("RUST_LOG", "info");
        let log = folder.run_command(&mut command).stderr;
        let kernel = format!("twinpass_{}", job.split(' ').next().unwrap());
        for stage in [&kernel, "write"] {
            assert!(
                log.lines().any(|line| line.contains(stage) && line.contains("time.busy")),
                "no {stage} in {log}"
            );
        }
    }
}
