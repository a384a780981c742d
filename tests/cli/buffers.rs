//! Saved buffers in the shapes that other programs give them.

use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};

use super::*;

const SIZE: (usize, usize) = (320, 200);

/// A ball on a floor, drawn into `viewport`: each pixel's normal and its distance along the view's axis.
fn frame([left, top, width, height]: [f64; 4]) -> Vec<([f64; 3], f64)> {
    let pixel = |index: usize| {
        let (x, y) = ((index % SIZE.0) as f64 + 0.5 - left, (index / SIZE.0) as f64 + 0.5 - top);
        let (u, v) = ((x - width / 2.0) / height, (height / 2.0 - y) / height);
        let square = u * u + v * v + 1.0;
        let (ball, floor) = ((3.0 - (9.0 - 8.0 * square).sqrt()) / square, -1.0 / v);
        let ([a, b, c], distance) = match () {
            _ if !(0.0..width).contains(&x) || !(0.0..height).contains(&y) => ([0.0; 3], 0.0),
            _ if ball > 0.0 => ([u * ball, v * ball, 3.0 - ball], ball),
            _ if (0.0..9.0).contains(&floor) => ([0.0, 1.0, 0.0], floor),
            _ => ([0.0; 3], 0.0),
        };
        ([0.8 * c - 0.6 * a, b, -0.8 * a - 0.6 * c], distance)
    };
    (0..SIZE.0 * SIZE.1).map(pixel).collect()
}

fn write_exr(path: PathBuf, channels: &[(&str, Vec<f64>)]) {
    let channel = |(name, values): &(&str, Vec<f64>)| {
        AnyChannel::new(*name, FlatSamples::F32(values.iter().map(|&it| it as f32).collect()))
    };
    let channels = AnyChannels::sort(channels.iter().map(channel).collect());
    let mut image = Image::from_channels(SIZE, channels);
    image.layer_data.encoding = exr::prelude::Encoding::UNCOMPRESSED;
    image.write().to_file(path).unwrap();
}

fn write_passes(sandbox: &Sandbox, viewport: [f64; 4], names: &str) {
    let frame = frame(viewport);
    let values = |at: usize| {
        frame
            .iter()
            .map(|(n, depth)| {
                if at < 3 {
                    n[at]
                } else if at == 3 {
                    *depth
                } else {
                    0.5
                }
            })
            .collect()
    };
    let channels: Vec<_> =
        names.split(',').enumerate().map(|(at, name)| (name, values(at))).collect();
    write_exr(sandbox.path("passes.exr"), &channels);
}

const WHOLE: [f64; 4] = [0.0, 0.0, SIZE.0 as f64, SIZE.1 as f64];

#[test]
fn one_multilayer_exr_is_enough() {
    let sandbox = Sandbox::new();
    for names in [
        "V.Normal.X,V.Normal.Y,V.Normal.Z,V.Depth.Z,V.Combined.R,V.Combined.G,V.Denoising Normal.X,V.Denoising Normal.Y,V.Denoising Depth.Z,A.Depth.Z",
        "nn.X,nn.Y,nn.Z,dd.y.T,R,G,B",
        "N.X,N.Y,N.Z,Z,R,G,B,A",
    ] {
        write_passes(&sandbox, WHOLE, names);
        for flags in ["", "--depth passes.exr"] {
            let report = sandbox.json(&format!("diagnose passes.exr {flags}"));
            assert!(diagnose::verdict(&report).starts_with("healthy: xyz"), "{names}: {report}");
        }
    }
    write_passes(
        &sandbox,
        WHOLE,
        "B.Normal.X,B.Normal.Y,B.Normal.Z,B.Depth.Z,A.Normal.X,A.Normal.Y,A.Depth.Z",
    );
    sandbox.refuses("diagnose passes.exr", 1, "choose --target from: 'A.Normal', 'B.Normal'");
    assert_eq!(sandbox.json("diagnose passes.exr --target b.normal")["verdict"], "healthy");
}

#[test]
fn a_picture_in_a_corner_is_never_called_wrong() {
    let sandbox = Sandbox::new();
    for viewport @ [x, y, width, height] in [
        [0.0, 0.0, 160.0, 100.0],
        [0.0, 60.0, 224.0, 140.0],
        [0.0, 0.0, 288.0, 180.0],
        [0.0, 0.0, 180.0, 200.0],
    ] {
        write_passes(&sandbox, viewport, "N.X,N.Y,N.Z,Z");
        let report = sandbox.json("diagnose passes.exr");
        let asks = report["verdict"] == "insufficient"
            && report["report"][0].to_string().contains("--viewport");
        assert!(asks || report["verdict"] == "healthy", "{viewport:?}: {report}");
        let given = format!("diagnose passes.exr --viewport {width}x{height}+{x}+{y}");
        assert_eq!(sandbox.json(&given)["verdict"], "healthy");
    }
    sandbox.refuses("diagnose passes.exr --viewport 400x100", 1, "does not lie within");
}

#[test]
fn a_typeless_dds_that_is_labelled_float_is_read_as_its_codes() {
    const R16G16_FLOAT: u32 = 34;
    const R32_FLOAT: u32 = 41;
    let sandbox = Sandbox::new();
    for (format, label) in [
        ("rg16", R16G16_FLOAT),
        ("rg16-snorm", R16G16_FLOAT),
        ("rg16f", R16G16_FLOAT),
        ("rg16", R32_FLOAT),
    ]
    .into_iter()
    .filter(|it| can_draw(it.0))
    {
        sandbox.text(&format!(
            "render --scene sphere --size 160x120 --format {format} --out a.png --dump d"
        ));
        let mut header = [0; 37];
        header[..5].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x1007, 120, 160]);
        header[19..22].copy_from_slice(&[32, 4, u32::from_le_bytes(*b"DX10")]);
        header[32..36].copy_from_slice(&[label, 3, 0, 1]);
        let stored = fs::read(sandbox.path("d/stored.npy")).unwrap();
        sandbox.write(
            "a.dds",
            [header.map(u32::to_le_bytes).as_flattened(), &stored[stored.len() - 4 * 160 * 120..]]
                .concat(),
        );
        let report = sandbox.json("diagnose a.dds --reference d/reference.npy");
        assert_eq!(diagnose::verdict(&report), format!("healthy: oct {format} none"));
    }
}

#[test]
fn a_dump_records_its_space_and_its_dither_and_one_of_version_1_still_opens() {
    let sandbox = Sandbox::new();
    let verdict = || diagnose::verdict(&sandbox.json("diagnose d"));
    for (flags, expected) in [
        ("--rounding dither", "healthy: oct rg8 none"),
        ("--space ray --encoding spheremap --format rg16", "healthy: spheremap rg16 none"),
        ("--space ray --fault no-unfold", "fault: oct rg8 no-unfold"),
        ("--encoding xyz --format r11g11b10f", "healthy: xyz r11g11b10f none"),
        (
            "--encoding xyz --format r11g11b10f --fault clamped-write",
            "fault: xyz r11g11b10f clamped-write",
        ),
        ("--space view", "healthy: oct rg8 none"),
    ] {
        sandbox.text(&format!("render --scene armor --size 320x180 {flags} --out a.png --dump d"));
        assert_eq!(verdict(), expected, "{flags}");
    }
    let mut contract: Value =
        serde_json::from_slice(&fs::read(sandbox.path("d/contract.json")).unwrap()).unwrap();
    contract["version"] = 1.into();
    contract
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !["fov_deg", "rounding"].contains(&key.as_str()));
    sandbox.write("d/contract.json", contract.to_string());
    assert_eq!(verdict(), "healthy: oct rg8 none");
}
