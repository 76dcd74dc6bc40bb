//! Images and arrays of rows.

use crate::sandbox::{Sandbox, assert_close};

const COUNT: usize = 18;

/// Images of 2 × 3 pixels. The brightest is 200, and only the class's own pixel is near it.
fn pixels() -> Vec<u8> {
    let pixel = |at: usize| if at % 6 == at / 6 % 3 { 200 - at / 6 } else { at * 37 % 90 };
    (0..COUNT * 6).map(|at| pixel(at) as u8).collect()
}

fn npy(descr: &str, shape: &str, values: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}}}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), values].concat()
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("images", [b"\0\0\x08\x03\0\0\0\x12\0\0\0\x02\0\0\0\x03", &pixels()[..]].concat());
    let labels = Vec::from_iter((0..COUNT as u8).map(|image| image % 3));
    sandbox.write("labels", [b"\0\0\x08\x01\0\0\0\x12", &labels[..]].concat());
    sandbox
}

#[test]
fn all_pixels_are_divided_by_the_brightest() {
    let (sandbox, pixels) = (sandbox(), pixels());
    let row = |(image, own): (usize, &[u8])| {
        let pairs = (1..).zip(own).map(|(at, &x)| format!(" {at}:{}", f64::from(x) / 200.0));
        format!("{}{}\n", image % 3, pairs.collect::<String>())
    };
    sandbox.write("divided", pixels.chunks(6).enumerate().map(row).collect::<String>());
    let floats: Vec<_> = pixels.iter().flat_map(|&x| f32::from(x).to_le_bytes()).collect();
    sandbox.write("floats", npy("<f4", "(18, 2, 3)", &floats));
    sandbox.write("flat", npy("|u1", "(18, 6)", &pixels));

    let expected = sandbox.objective("divided --multiclass ovr");
    let scores = sandbox.ok("predict m divided").numbers("score");
    for file in ["images", "floats", "flat"] {
        let found = sandbox.objective(&format!("{file} --labels labels --multiclass ovr"));
        assert_close(&[found], &[expected], 1e-5);
        assert_close(&sandbox.ok("predict m images").numbers("score"), &scores, 1e-4);
    }
    assert_eq!(sandbox.ok("eval m images --labels labels --json").json()["accuracy"], 1.0);
    assert_eq!(sandbox.ok("cv images --labels labels --folds 3 --json").json()["accuracy"], 1.0);
    sandbox
        .ok("tune images --labels labels --folds 3 -o m")
        .says(&["18 images of 2 × 3", "by 200"]);
}

#[test]
fn files_that_do_not_belong_together_are_refused() {
    let sandbox = sandbox();
    sandbox.train("images --labels labels");
    sandbox.write("wide", npy("|u1", "(9, 12)", &pixels()));
    sandbox.write("sparse", "0 1:1 7:1\n");
    sandbox.fails(1, "predict m wide", &["wide has 12 values a record", "takes 6"]);
    sandbox.fails(1, "predict m sparse", &["sparse has feature 7"]);
    sandbox.fails(1, "train wide --labels labels -o n", &["18 values for 9 samples"]);
    sandbox.fails(1, "train labels --labels images -o n", &["--labels"]);
    sandbox.fails(1, "train images wide -o n", &["wide has 12 values", "have 6"]);
    sandbox.fails(1, "train images sparse -o n", &["sparse is not in the format"]);
    sandbox.fails(1, "train sparse images -o n", &["images is not in the format"]);
    sandbox.fails(2, "train images -o n", &["--labels"]);
}

#[test]
fn a_square_is_a_matrix_unless_the_kernel_takes_vectors() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "square",
        npy("<f8", "(2, 2)", &[2.0, 1.0, 1.0, 2.0].map(f64::to_le_bytes).concat()),
    );
    sandbox.write("labels", "a\nb\n");
    for (flag, kernel) in [
        ("", "precomputed"),
        ("--kernel precomputed", "precomputed"),
        ("--kernel linear", "linear"),
    ] {
        assert_eq!(sandbox.train(&format!("square --labels labels {flag}"))["kernel"], kernel);
        assert_eq!(sandbox.ok("predict m square").column("label"), ["a", "b"]);
    }
}

#[test]
fn pixels_that_are_divided_already_are_refused() {
    let (sandbox, mut pixels) = (sandbox(), pixels());
    pixels[0] = 255;
    sandbox.write("bytes", npy("|u1", "(18, 2, 3)", &pixels));
    let floats: Vec<_> =
        pixels.iter().flat_map(|&x| (f32::from(x) / 255.0).to_le_bytes()).collect();
    sandbox.write("floats", npy("<f4", "(18, 2, 3)", &floats));
    sandbox.train("bytes --labels labels");
    sandbox.fails(1, "predict m floats", &["divides pixels by 255"]);
    assert_eq!(sandbox.ok("predict m bytes -q").log, "");
}

#[test]
fn an_image_whose_label_is_nan_is_left_out() {
    let sandbox = sandbox();
    let label = |at: usize| if at == 4 { f32::NAN } else { (at % 3) as f32 };
    let labels = Vec::from_iter((0..COUNT).flat_map(|at| label(at).to_le_bytes()));
    sandbox.write("labels", npy("<f4", "(18,)", &labels));
    sandbox
        .ok("train images --labels labels -o m")
        .says(&["1 of the 18", "17 records in 3 classes"]);
}
