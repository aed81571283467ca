//! Walker's alias method: picks among weighted items with one lookup.

/// For each item: the chance of keeping it once picked uniformly, and the item to take otherwise.
pub(super) fn alias_table(weights: &[f32]) -> Vec<(f32, u32)> {
    let total: f64 = weights.iter().copied().map(f64::from).sum();
    let mut table: Vec<(f32, u32)> = (0..weights.len() as u32).map(|index| (1.0, index)).collect();
    if total <= 0.0 {
        return table;
    }
    let mut shares: Vec<f64> = weights.iter().map(|&weight| f64::from(weight) * weights.len() as f64 / total).collect();
    let (mut small, mut large): (Vec<usize>, Vec<usize>) = (0..weights.len()).partition(|&index| shares[index] < 1.0);
    while let (Some(poor), Some(&rich)) = (small.pop(), large.last()) {
        table[poor] = (shares[poor] as f32, rich as u32);
        shares[rich] -= 1.0 - shares[poor];
        if shares[rich] < 1.0 {
            small.extend(large.pop());
        }
    }
    table
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_item_is_picked_in_proportion_to_its_weight() {
        let weights = [0.0, 5.0, 0.25, 1.0, 13.75];
        let mut chances = [0.0; 5];
        for (index, (keep, other)) in super::alias_table(&weights).into_iter().enumerate() {
            chances[index] += keep / 5.0;
            chances[other as usize] += (1.0 - keep) / 5.0;
        }
        assert!(
            chances.iter().zip(weights).all(|(chance, weight)| (chance - weight / 20.0).abs() < 1e-6),
            "{chances:?}"
        );
    }
}
