/// Returns a fake GitHub token, generated at run time so that no scanner finds one in this repository.
pub fn fake_token(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    "ghp_".chars().chain((0..36).map(|_| random.alphanumeric())).collect()
}
