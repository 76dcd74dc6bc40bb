use mercer_gram::statistics::{sort_down, sort_up};

#[test]
fn sorting_follows_the_total_order_and_keeps_ties() {
    let numbers = [2.0, -0.0, f64::NAN, -3.5, 0.0, f64::INFINITY, 2.0, -1e-310, -f64::NAN, -3.5];
    let places = || Vec::from_iter(0..numbers.len());
    let (mut up, mut down, mut rising, mut falling) = (places(), places(), places(), places());
    sort_up(&mut up, |&i| numbers[i]);
    sort_down(&mut down, |&i| numbers[i]);
    rising.sort_by(|&i, &j| numbers[i].total_cmp(&numbers[j]));
    falling.sort_by(|&i, &j| numbers[j].total_cmp(&numbers[i]));
    assert_eq!((up, down), (rising, falling));
}
