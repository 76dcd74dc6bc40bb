//! Images and arrays of rows.

use crate::desk::{Desk, assert_close};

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

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("images", [b"\0\0\x08\x03\0\0\0\x12\0\0\0\x02\0\0\0\x03", &pixels()[..]].concat());
    let labels = Vec::from_iter((0..COUNT as u8).map(|image| image % 3));
    desk.write("labels", [b"\0\0\x08\x01\0\0\0\x12", &labels[..]].concat());
    desk
}

#[test]
fn all_pixels_are_divided_by_the_brightest() {
    let (desk, pixels) = (desk(), pixels());
    let row = |(image, own): (usize, &[u8])| {
        let pairs = (1..).zip(own).map(|(at, &x)| format!(" {at}:{}", f64::from(x) / 200.0));
        format!("{}{}\n", image % 3, pairs.collect::<String>())
    };
    desk.write("divided", pixels.chunks(6).enumerate().map(row).collect::<String>());
    let floats: Vec<_> = pixels.iter().flat_map(|&x| f32::from(x).to_le_bytes()).collect();
    desk.write("floats", npy("<f4", "(18, 2, 3)", &floats));
    desk.write("flat", npy("|u1", "(18, 6)", &pixels));

    let expected = desk.objective("divided --multiclass ovr");
    let scores = desk.ok("predict m divided").numbers("score");
    for file in ["images", "floats", "flat"] {
        let found = desk.objective(&format!("{file} --labels labels --multiclass ovr"));
        assert_close(&[found], &[expected], 1e-5);
        assert_close(&desk.ok("predict m images").numbers("score"), &scores, 1e-4);
    }
    assert_eq!(desk.ok("eval m images --labels labels --json").json()["accuracy"], 1.0);
    assert_eq!(desk.ok("cv images --labels labels --folds 3 --json").json()["accuracy"], 1.0);
    desk.ok("tune images --labels labels --folds 3 -o m").says(&["18 images of 2 × 3", "by 200"]);
}

#[test]
fn files_that_do_not_belong_together_are_refused() {
    let desk = desk();
    desk.train("images --labels labels");
    desk.write("wide", npy("|u1", "(9, 12)", &pixels()));
    desk.write("sparse", "0 1:1 7:1\n");
    desk.fails(1, "predict m wide", &["wide has 12 values a record", "takes 6"]);
    desk.fails(1, "predict m sparse", &["sparse has feature 7"]);
    desk.fails(1, "train wide --labels labels -o n", &["18 values for 9 samples"]);
    desk.fails(1, "train labels --labels images -o n", &["--labels"]);
    desk.fails(1, "train images wide -o n", &["wide has 12 values", "have 6"]);
    desk.fails(1, "train images sparse -o n", &["sparse is not in the format"]);
    desk.fails(1, "train sparse images -o n", &["images is not in the format"]);
    desk.fails(2, "train images -o n", &["--labels"]);
}

#[test]
fn a_square_is_a_matrix_unless_the_kernel_takes_vectors() {
    let desk = Desk::new();
    desk.write(
        "square",
        npy("<f8", "(2, 2)", &[2.0, 1.0, 1.0, 2.0].map(f64::to_le_bytes).concat()),
    );
    desk.write("labels", "a\nb\n");
    for (flag, kernel) in [
        ("", "precomputed"),
        ("--kernel precomputed", "precomputed"),
        ("--kernel linear", "linear"),
    ] {
        assert_eq!(desk.train(&format!("square --labels labels {flag}"))["kernel"], kernel);
        assert_eq!(desk.ok("predict m square").column("label"), ["a", "b"]);
    }
}

#[test]
fn pixels_that_are_divided_already_are_refused() {
    let (desk, mut pixels) = (desk(), pixels());
    pixels[0] = 255;
    desk.write("bytes", npy("|u1", "(18, 2, 3)", &pixels));
    let floats: Vec<_> =
        pixels.iter().flat_map(|&x| (f32::from(x) / 255.0).to_le_bytes()).collect();
    desk.write("floats", npy("<f4", "(18, 2, 3)", &floats));
    desk.train("bytes --labels labels");
    desk.fails(1, "predict m floats", &["divides pixels by 255"]);
    assert_eq!(desk.ok("predict m bytes -q").log, "");
}

#[test]
fn an_image_whose_label_is_nan_is_left_out() {
    let desk = desk();
    let label = |at: usize| if at == 4 { f32::NAN } else { (at % 3) as f32 };
    let labels = Vec::from_iter((0..COUNT).flat_map(|at| label(at).to_le_bytes()));
    desk.write("labels", npy("<f4", "(18,)", &labels));
    desk.ok("train images --labels labels -o m").says(&["1 of the 18", "17 records in 3 classes"]);
}
