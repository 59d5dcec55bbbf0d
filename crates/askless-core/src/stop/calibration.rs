//! What a model's probabilities are worth: a logistic curve from the odds that it gave to what then happened.
//!
//! logit P(happens) = a + b · logit(probability given), with a Gaussian prior on a and b. Rows are chosen by their
//! features alone, so the curve holds for chosen rows and others alike, although the plain error rate does not.
//! The posterior is Laplace's approximation, held as nine curves: three Gauss–Hermite nodes along each axis.

/// The nodes and weights of the three-point rule for a standard normal variable.
const NODES: [(f64, f64); 3] =
    [(-1.732_050_807_568_877, 1.0 / 6.0), (0.0, 2.0 / 3.0), (1.732_050_807_568_877, 1.0 / 6.0)];
/// No model is believed to be surer than this.
const SUREST: f64 = 1e-4;

/// The mean and standard deviation of a and of b.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prior {
    pub shift: (f64, f64),
    pub slope: (f64, f64),
}

/// The probability that was given to something, and whether it happened.
pub(crate) struct Observation {
    pub given: f32,
    pub happened: bool,
    pub weight: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Curve {
    pub weight: f64,
    shift: f64,
    slope: f64,
}

impl Curve {
    pub fn chance(self, given: f32) -> f64 {
        logistic(self.shift + self.slope * odds(given))
    }
}

pub(crate) struct Calibration(Vec<Curve>);

impl Calibration {
    pub fn new(observations: &[Observation], Prior { shift, slope }: Prior) -> Self {
        let points: Vec<_> =
            observations.iter().map(|it| (odds(it.given), f64::from(it.happened), it.weight)).collect();
        let (mut a, mut b, mut curvature) = (shift.0, slope.0, [0.0; 3]);
        for _ in 0..30 {
            curvature = [shift.1.powi(-2), 0.0, slope.1.powi(-2)];
            let mut pull = [(shift.0 - a) * curvature[0], (slope.0 - b) * curvature[2]];
            for &(x, y, weight) in &points {
                let chance = logistic(a + b * x);
                let (miss, spread) = (weight * (y - chance), weight * chance * (1.0 - chance));
                pull = [pull[0] + miss, pull[1] + miss * x];
                curvature = [curvature[0] + spread, curvature[1] + spread * x, curvature[2] + spread * x * x];
            }
            let [aa, ab, bb] = curvature;
            let step = [bb * pull[0] - ab * pull[1], aa * pull[1] - ab * pull[0]]
                .map(|step| step / (aa * bb - ab * ab));
            // Newton's method overshoots where the curve is flat.
            let length = step[0].hypot(3.0 * step[1]);
            (a, b) = (a + step[0] / length.max(1.0), b + step[1] / length.max(1.0));
            if length < 1e-4 {
                break;
            }
        }
        let [aa, ab, bb] = curvature;
        let curve = |(u, first): (f64, f64), (v, second): (f64, f64)| {
            let tilt = v / (bb - ab * ab / aa).sqrt();
            Curve {
                weight: first * second,
                shift: a + u / aa.sqrt() - tilt * ab / aa,
                slope: (b + tilt).max(0.0),
            }
        };
        Self(NODES.iter().flat_map(|&u| NODES.map(|v| curve(u, v))).collect())
    }

    /// The chance that a thing happens when it is `given` this probability.
    pub fn chance(&self, given: f32) -> f32 {
        self.0.iter().map(|curve| curve.weight * curve.chance(given)).sum::<f64>() as f32
    }

    /// The mean and the variance, over the curves, of something that depends on the curve.
    pub fn moments(&self, of: impl Fn(Curve) -> f64) -> (f64, f64) {
        let values: Vec<(f64, f64)> = self.0.iter().map(|&curve| (curve.weight, of(curve))).collect();
        let mean: f64 = values.iter().map(|(weight, value)| weight * value).sum();
        (mean, values.iter().map(|(weight, value)| weight * (value - mean).powi(2)).sum())
    }
}

fn odds(probability: f32) -> f64 {
    logit(f64::from(probability).clamp(SUREST, 1.0 - SUREST))
}

pub(super) fn logit(share: f64) -> f64 {
    (share / (1.0 - share)).ln()
}

pub(super) fn logistic(odds: f64) -> f64 {
    1.0 / (1.0 + (-odds).exp())
}
