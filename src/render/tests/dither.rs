//! Dither, through the geometry pass.

use super::*;
use crate::{
    catalogue::{ErrorSummary, angle_deg},
    gpu::tests::with_gpu,
};

#[test]
fn it_takes_three_quarters_of_the_blurred_error_away_and_adds_to_each_pixels_own() {
    with_gpu(|gpu| {
        let (size, (mut renderer, settings)) =
            (Size { width: 1280, height: 720 }, built_in(gpu, "banding"));
        let [plain, dithered] = ["oct:rg8", "oct:rg8:dither"].map(|spec| {
            let snapshot = renderer.snapshot(&settings.with_only(mode(spec)), size).unwrap();
            let pixels: Vec<_> =
                snapshot.reference().unwrap().zip(snapshot.decoded().unwrap()).collect();
            let blurred = |patch: usize| {
                let corner = patch / 256 * 5 * 1280 + patch % 256 * 5;
                let patch = (0..25).map(|at| pixels[corner + at / 5 * 1280 + at % 5]);
                let (truth, decoded) =
                    patch.clone().fold(Default::default(), |sum: (DVec3, DVec3), pair| {
                        (sum.0 + pair.0, sum.1 + pair.1)
                    });
                patch.clone().all(|it| it.0 != DVec3::ZERO).then(|| angle_deg(truth, decoded))
            };
            let errors: Vec<_> = (0..256 * 144).filter_map(blurred).collect();
            (
                errors.iter().sum::<f64>() / errors.len() as f64,
                ErrorSummary::of(snapshot.pairs().unwrap()).mean_deg,
            )
        });
        println!("after a 5 x 5 blur, and before: {plain:.3?} plain, {dithered:.3?} dithered");
        assert!(plain.0 > 4.0 * dithered.0 && dithered.1 > 1.1 * plain.1);
    });
}

#[test]
fn it_moves_no_value_that_is_on_the_grid() {
    with_gpu(|gpu| {
        let axes = DVec3::AXES.repeat(3000);
        for mode in drawable(gpu, ["oct:rg8-snorm:dither", "xyz:rgba8-snorm:dither"].map(mode)) {
            let returned = RoundTrip::new(gpu).unwrap().send(&mode, &axes).unwrap();
            assert!(
                returned.decoded().unwrap().zip(&axes).all(|(a, b)| a.distance(*b) < 1e-6),
                "{mode}"
            );
        }
    });
}

#[test]
fn it_says_where_it_has_no_meaning_and_stays_on_its_own_side_of_a_compare() {
    for (spec, reason) in [
        ("oct-precise:rg8", "whole codes"),
        ("oct-packed:rgba8", "whole codes"),
        ("oct:rg16f", "no fixed grid"),
    ] {
        assert!(
            Mode::from_names(&format!("{spec}:dither")).unwrap_err().to_string().contains(reason)
        );
    }
    assert_eq!(mode("oct:rg8:dither").beside("oct:rg8").unwrap(), mode("oct:rg8"));
    assert_eq!(
        mode("oct:rg8").beside("oct:rg8:truncate:dither").unwrap().to_string(),
        "oct rg8 truncate dither"
    );
}
