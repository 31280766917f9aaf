use std::time::Instant;

/// The number of measured pairs. One extra pair runs first, to warm the caches.
const PAIRS: usize = 11;

/// Times `work`, excluding the drop of its result.
pub fn milliseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let began = Instant::now();
    let result = work();
    let took = began.elapsed().as_secs_f64() * 1000.0;
    drop(result);
    took
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Runs `ours` and `baseline` alternately, and prints the ratio of their medians. Each takes the round's
/// number and returns its time in milliseconds.
pub fn compare(
    work: &str,
    target: f64,
    mut ours: impl FnMut(usize) -> f64,
    mut baseline: impl FnMut(usize) -> f64,
) {
    let pairs: Vec<_> = (0..=PAIRS).map(|round| (ours(round), baseline(round))).collect();
    let (ours, baseline): (Vec<_>, Vec<_>) = pairs[1..].iter().copied().unzip();
    let ours = median(ours);
    let baseline = median(baseline);
    let ratio = ours / baseline;
    let verdict = if ratio <= target { "met" } else { "MISSED" };
    println!(
        "{work:<64} {ours:>8.1} ms  baseline {baseline:>7.1} ms  {ratio:>5.2}×  target {target}×, {verdict}"
    );
}

/// Prints the median time of work that has no baseline. `work` is as for [`compare`].
pub fn measure(what: &str, work: impl FnMut(usize) -> f64) {
    let samples: Vec<_> = (0..=PAIRS).map(work).collect();
    println!("{what:<64} {:>8.1} ms", median(samples[1..].to_vec()));
}

/// Prints one measurement, and whether it is below `aim`.
pub fn figure(what: &str, value: f64, unit: &str, aim: f64) {
    let verdict = if value < aim { "met" } else { "MISSED" };
    println!("{what:<64} {value:>8.3} {unit:<3} aim {aim} {unit}, {verdict}");
}
