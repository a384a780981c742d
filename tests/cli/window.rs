//! The real window, with real key presses.

use super::{
    x11::{BESIDE_THE_PANEL, Desktop, eventually},
    *,
};

fn opened(arguments: &str) -> Desktop {
    let mut desktop = Desktop::new();
    desktop.open(desktop.sandbox.command(arguments));
    desktop
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn keys_change_the_mode_and_the_pixels_are_the_pngs() {
    let mut desktop = opened("--stretch 1");
    desktop.shows("--scene showroom --stretch 1", BESIDE_THE_PANEL);
    desktop.press("f", "octalab oct rg16 none");
    desktop.press("Tab b", "octalab oct rg16 no-unfold");
    desktop.shows("--scene showroom --stretch 1 --format rg16 --fault no-unfold", 0);
    desktop.press("shift+f 0 e s s s v", "octalab oct-precise rg8 none");
    desktop.shows("--encoding oct-precise --scene sphere --view normals", 0);

    desktop.act("windowsize --sync WINDOW 1 1 sleep 0.3 windowunmap --sync WINDOW sleep 0.3 windowmap --sync WINDOW");
    desktop.act("windowsize --sync WINDOW 701 403 windowfocus --sync WINDOW");
    desktop.shows("--encoding oct-precise --scene sphere --view normals --size 701x403", 0);

    desktop.sandbox.write("octalab-1.png", "an older picture");
    desktop.act("key p r");
    assert!(desktop.says("The screenshot is in ", 0).ends_with("octalab-2.png"));
    assert_eq!(desktop.sandbox.picture("octalab-2.png"), desktop.sandbox.picture("expected.png"));
    assert!(desktop.says("RenderDoc is not loaded", 0).contains("--renderdoc"));
    desktop.quit();
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn the_mouse_moves_the_camera_the_light_and_the_divider() {
    let mut desktop = opened("--scene axes --size 800x450 --compare oct:rg8:double-remap");
    let drag = |button, modifier: &str| {
        let (down, up) = if modifier.is_empty() {
            Default::default()
        } else {
            (format!("keydown {modifier}"), format!("keyup {modifier}"))
        };
        format!(
            "mousemove 700 300 sleep 0.3 {down} mousedown {button} sleep 0.3 mousemove 660 320 sleep 0.3 mousemove 620 340 sleep 0.3 mouseup {button} {up}"
        )
    };
    desktop.act("key Tab");
    for gesture in [drag(1, ""), drag(3, ""), drag(1, "shift"), "click 4".into()] {
        desktop.act("key Home");
        desktop.shows("--scene axes --size 800x450 --compare oct:rg8:double-remap", 410);
        let before = desktop.screen();
        // A busy machine can take a whole gesture for one frame's input, so it is repeated.
        eventually(&gesture, || {
            desktop.act(&gesture);
            (desktop
                .screen()
                .pixels()
                .zip(before.pixels())
                .filter(|(now, then)| now != then)
                .count()
                > 2000)
                .then_some(())
        });
    }
    eventually("the divider", || {
        desktop.act("mousemove 400 100 sleep 0.3 mousedown 1 sleep 0.3 mousemove 600 100 sleep 0.3 mouseup 1");
        (desktop.screen()[(600, 420)].0 == [255; 3]).then_some(())
    });
    desktop.quit();
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn a_model_opens_and_a_broken_one_ends_with_its_line() {
    let mut desktop = Desktop::new();
    desktop.sandbox.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    desktop.open(desktop.sandbox.command("a.obj --size 640x360 --eye 1,1,2"));
    desktop.shows("a.obj --size 640x360 --eye 1,1,2", BESIDE_THE_PANEL);
    desktop.quit();
    desktop.sandbox.write("a.obj", "f 1 2 3\n");
    refused(
        desktop.sandbox.command("a.obj").env("DISPLAY", &desktop.display).output().unwrap(),
        1,
        "a.obj:1",
    );
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn x_turns_the_effects_off_and_on_and_the_right_button_makes_keys_walk() {
    let mut desktop = opened("--size 480x270");
    desktop.act("key Tab x");
    desktop.shows("--scene showroom --size 480x270 --effects none", 0);
    desktop.act("key x");
    desktop.shows("--scene showroom --size 480x270", 0);

    // Walking backwards makes the tea set smaller, and S does not change the scene meanwhile.
    let covered = |desktop: &Desktop| {
        let screen = desktop.screen();
        (0..480 * 230).filter(|at| screen[(at % 480, at / 480)].0 != [20, 22, 28]).count()
    };
    let before = covered(&desktop);
    desktop.act("mousemove 200 100 sleep 0.3 mousedown 3 sleep 0.3 keydown s");
    eventually("the walk", || (covered(&desktop) < before * 2 / 3).then_some(()));
    desktop.act("keyup s mouseup 3 key Home x");
    desktop.shows("--scene showroom --size 480x270 --effects none", 0);
    desktop.quit();
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn a_shader_is_reloaded_on_save_and_a_broken_one_leaves_the_last_picture() {
    let mut desktop = Desktop::new();
    for copy in ["live", "good"] {
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders");
        assert!(
            desktop.sandbox.program("cp").args(["-r", source, copy]).status().unwrap().success()
        );
    }
    let original = include_str!("../../shaders/lighting.frag");
    let (arguments, edited) = (
        "--scene sphere --size 640x360 --shaders",
        original.replace("wrapped * wrapped", "1.0 - wrapped"),
    );
    desktop.open(desktop.sandbox.command(&format!("{arguments} live")));
    desktop.sandbox.write("good/lighting.frag", &edited);
    desktop.sandbox.write("live/lighting.frag", &edited);
    desktop.shows(&format!("{arguments} good"), BESIDE_THE_PANEL);
    desktop.sandbox.write("live/lighting.frag", original.replace("wrapped * wrapped", "oops"));
    let line = original.lines().position(|line| line.contains("wrapped * wrapped")).unwrap() + 1;
    assert!(desktop.says(&format!("lighting.frag:{line}"), 0).contains("oops"));
    desktop.shows(&format!("{arguments} good"), BESIDE_THE_PANEL);
    desktop.quit();
}

fn own_codec(decoded: &str) -> String {
    format!(
        "vec4 encode_normal(vec3 n) {{ return n.xyzz * 0.5 + 0.5; }}\nvec3 decode_normal(vec4 t) {{\n    return {decoded};\n}}\n"
    )
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn a_codec_is_reloaded_on_save_and_a_broken_one_leaves_the_last() {
    let mut desktop = Desktop::new();
    let arguments = "--scene sphere --size 640x360 --format rgba8 --codec";
    desktop.sandbox.write("part.glsl", own_codec("t.zyx"));
    desktop.sandbox.write("own.glsl", "#include \"part.glsl\"\n");
    desktop.open(desktop.sandbox.command(&format!("{arguments} own.glsl")));
    desktop.sandbox.write("part.glsl", own_codec("t.xyz"));
    desktop.says("reloaded", 0);
    desktop.shows(&format!("{arguments} own.glsl"), BESIDE_THE_PANEL);

    desktop.sandbox.write("good.glsl", own_codec("t.xyz * 2.0 - 1.0"));
    fs::copy(desktop.sandbox.path("good.glsl"), desktop.sandbox.path("own.tmp")).unwrap();
    fs::rename(desktop.sandbox.path("own.tmp"), desktop.sandbox.path("own.glsl")).unwrap();
    desktop.says("reloaded", 1);
    desktop.sandbox.write("own.glsl", own_codec("oops"));
    assert!(desktop.says("own.glsl:3", 0).contains("oops"));
    desktop.shows(&format!("{arguments} good.glsl"), BESIDE_THE_PANEL);
    desktop.quit();
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn r_captures_whether_renderdoc_was_loaded_or_launched_it() {
    for is_launched in [false, true] {
        let mut desktop = Desktop::new();
        let mut launcher = desktop.sandbox.program("renderdoccmd");
        launcher.args([
            "capture",
            "-w",
            "-d",
            ".",
            "-c",
            "frame",
            env!("CARGO_BIN_EXE_octalab"),
            "--validate",
            "--size",
            "320x200",
        ]);
        desktop.open(if is_launched {
            launcher
        } else {
            desktop.sandbox.command("--renderdoc --size 320x200")
        });
        // Until TAA rests, the G-buffer has a jitter that a dump lacks.
        desktop.press("x f", "octalab oct rg16 none");
        desktop.act("key r");
        let first = desktop.says("The capture is in ", 0);
        desktop.act("key r");
        assert_ne!(desktop.says("The capture is in ", 1), first);
        desktop.quit();

        let found = renderdoc::replay(&desktop.sandbox, &[&first]);
        assert!(found["format"] == "R16G16_UNORM" && found["unnamed"][0].is_null(), "{found}");
        desktop
            .sandbox
            .text("render --scene showroom --size 320x200 --format rg16 --out a.png --dump d");
        assert!(
            fs::read(desktop.sandbox.path("d/stored.npy"))
                .unwrap()
                .ends_with(&fs::read(desktop.sandbox.path("normal.bin")).unwrap())
        );
    }
}

/// `SOAK_STEPS=5000` makes it the long one.
#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn a_soak_of_random_input_leaves_no_message() {
    let steps: usize = std::env::var("SOAK_STEPS").map_or(200, |steps| steps.parse().unwrap());
    let mut desktop = Desktop::new();
    desktop.sandbox.write("own.glsl", own_codec("t.xyz"));
    desktop.open(desktop.sandbox.command("--codec own.glsl --format rgba8 --size 480x300"));
    let keys: Vec<_> = "f e b s v l c d t i m h r 0 1 2 3 4 5 6 7 8 9 space Tab Home shift+f shift+e shift+b shift+v".split(' ').collect();
    let mut random = fastrand::Rng::with_seed(5);
    for step in 0..steps {
        match random.usize(..20) {
            0 => drop(desktop.act(&format!(
                "windowsize WINDOW {} {}",
                random.u32(1..640),
                random.u32(1..400)
            ))),
            1 => desktop.sandbox.write(
                "own.glsl",
                own_codec(&if random.bool() { "oops".into() } else { format!("t.xyz + {step}.0") }),
            ),
            2 => {
                drop(desktop.act(&format!("mousemove {} {}", random.u32(..640), random.u32(..400))))
            }
            _ => drop(desktop.act(&format!("key {}", keys[random.usize(..keys.len())]))),
        }
        std::thread::sleep(std::time::Duration::from_millis(30));
    }
    desktop.quit();
}

/// Each round ends as it began, so once the caches are full any growth is a leak.
#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn memory_is_flat_over_rounds_of_reloads_keys_and_resizes() {
    let rounds = std::env::var("SOAK_ROUNDS").map_or(27, |rounds| rounds.parse().unwrap());
    let mut desktop = Desktop::new();
    desktop.sandbox.write("own.glsl", own_codec("t.xyz"));
    let mut command =
        desktop.sandbox.command("--codec own.glsl --format rgba8 --scene sphere --size 480x300");
    // Or the C library keeps what each thread has freed.
    command.env("MALLOC_ARENA_MAX", "1");
    desktop.open(command);
    let round = |round: usize| {
        desktop.sandbox.write("own.glsl", own_codec(&format!("t.xyz + {round}.0")));
        desktop.says("reloaded", round);
        let next = if can_draw("snorm") { "rgba8-snorm" } else { "rgb10a2" };
        desktop.press("v i m f", &format!("octalab own.glsl {next} none"));
        desktop.act(
            "windowsize --sync WINDOW 400 260 key shift+v i m windowsize --sync WINDOW 480 300",
        );
        desktop.press("shift+f", "octalab own.glsl rgba8 none");
        desktop.resident_megabytes()
    };
    let memory: Vec<_> = (0..rounds).map(round).collect();
    println!("megabytes after each round: {memory:?}");
    let least = |third: usize| *memory.chunks(rounds / 3).nth(third).unwrap().iter().min().unwrap();
    assert!(least(2) <= least(1) + 6, "{memory:?}");
    desktop.quit();
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn the_window_draws_under_wayland() {
    let mut desktop = Desktop::new();
    desktop.open_under_weston(desktop.sandbox.command("--scene sphere --size 1280x720"));
    desktop.shows("--scene sphere", BESIDE_THE_PANEL);
    desktop.act("key Tab f b");
    desktop.shows("--scene sphere --format rg16 --fault no-unfold", 40);
    desktop.quit();
}

#[test]
#[cfg_attr(not(feature = "desktop-tests"), ignore = "needs --features desktop-tests")]
fn a_swapchain_that_is_always_suboptimal_lets_the_window_rest() {
    let mut desktop = Desktop::new();
    let compile = |arguments: &[&str]| {
        succeeded(desktop.sandbox.program("g++").args(arguments).output().unwrap())
    };
    let loader = format!("-DLOADER={:?}", compile(&["-print-file-name=libvulkan.so.1"]).trim());
    compile(&[
        "-shared",
        "-fPIC",
        "-Wl,-z,nodelete",
        &loader,
        "-o",
        "libvulkan.so.1",
        data("suboptimal.cpp").to_str().unwrap(),
    ]);
    let mut command = desktop.sandbox.command("--scene sphere --size 320x200");
    command.env("LD_LIBRARY_PATH", desktop.sandbox.path(""));
    desktop.open(command);
    desktop.says("presented", 0);
    eventually("a second without a frame", || {
        let before = desktop.log();
        std::thread::sleep(std::time::Duration::from_secs(1));
        (desktop.log() == before).then_some(())
    });
    desktop.quit();
}
