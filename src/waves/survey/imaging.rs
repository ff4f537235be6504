//! From the shots' summed correlations to an image.

use ndarray::{ArrayD, ArrayViewD, Slice, Zip};

use crate::array::Axis;

/// The part of the mean illumination that is added to it, so that shadows are not blown up.
const ILLUMINATION_FLOOR: f64 = 1e-3;

/// Divides the image by the sources' energy at each point.
pub fn compensate(image: &mut ArrayD<f64>, illumination: ArrayViewD<f64>) {
    let floor = ILLUMINATION_FLOOR * illumination.mean().unwrap_or(0.0) + f64::MIN_POSITIVE;
    Zip::from(image).and(illumination).for_each(|image, energy| *image /= energy + floor);
}

/// Minus the Laplacian, which keeps a peak's sign. It takes out the smooth haze that waves leave when they travel together.
pub fn sharpened(image: &ArrayD<f64>, axes: &[Axis]) -> ArrayD<f64> {
    let mut sum = ArrayD::zeros(image.shape());
    for (number, axis) in axes.iter().enumerate().filter(|(number, _)| image.shape()[*number] > 2) {
        let (along, length) = (ndarray::Axis(number), image.shape()[number]);
        let [before, own, after] =
            [0, 1, 2].map(|first| image.slice_axis(along, Slice::from(first..length - 2 + first)));
        let inner =
            Zip::from(sum.slice_axis_mut(along, Slice::from(1..length - 1))).and(before).and(own).and(after);
        inner.for_each(|sum, before, own, after| {
            *sum += (2.0 * own - before - after) / (axis.step * axis.step)
        });
    }
    sum
}
