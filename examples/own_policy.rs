//! A cache policy of one's own, in training and in replay: `cargo run --example own_policy`.

use std::collections::BTreeSet;

use mercer::cache::{Hint, Policy, PolicyKind, State};
use mercer::{Budget, CacheStudy, Result, Silent, Solver, Source, Trainer};

/// Keeps the rows of free variables. Only a row whose variable is at a bound makes way.
#[derive(Default)]
struct KeepFree {
    held: BTreeSet<usize>,
    at_bound: BTreeSet<usize>,
}

impl Policy for KeepFree {
    fn victim(&mut self, _newcomer: usize) -> Option<usize> {
        self.at_bound.first().copied()
    }

    fn inserted(&mut self, row: usize) {
        self.held.insert(row);
    }

    fn removed(&mut self, row: usize) {
        self.held.remove(&row);
        self.at_bound.remove(&row);
    }

    fn hint(&mut self, row: usize, hint: Hint) {
        if hint.state == State::Free {
            self.at_bound.remove(&row);
        } else if self.held.contains(&row) {
            self.at_bound.insert(row);
        }
    }
}

const KEEP_FREE: PolicyKind = PolicyKind::new("keep-free", || Box::new(KeepFree::default()));

fn main() -> Result<()> {
    let data =
        Source::files([concat!(env!("CARGO_MANIFEST_DIR"), "/data/heart_scale")]).read(&Silent)?;
    let trainer = Trainer::new().c(10.0);
    let budget = Budget::Share(0.05);

    // In a live solver.
    let solver = Solver::new().cache_policy(KEEP_FREE).cache_size(budget.bytes(data.len()));
    let model = trainer.clone().solver(solver).fit(&data, &Silent)?;
    println!("objective {:.6}", model.training().unwrap().objective);

    // Beside others. The study also checks that the live runs count what the replays do.
    let policies = [PolicyKind::LRU, PolicyKind::HINTED, KEEP_FREE];
    let study = CacheStudy::new().policies(policies).budgets([budget]).shrinking(true);
    let findings = study.run(&trainer, &data, &Silent)?;
    for trial in findings.trials() {
        let (entries, over) = (trial.statistics.entries, 100.0 * trial.over_bound());
        println!("{:10} {entries} entries, {over:.0}% over the bound", trial.policy);
    }

    // On the recorded requests alone, at any budget.
    for bytes in [5_000, 20_000, 50_000] {
        let counts = findings.traces()[0].replay(Box::new(KeepFree::default()), bytes)?;
        println!("{bytes} bytes: {} hits, {} misses", counts.hits, counts.misses);
    }
    Ok(())
}
