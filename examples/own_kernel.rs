//! A kernel of one's own, as a closure: the Jaccard similarity of sets.
//!
//!     cargo run --example own_kernel

use std::collections::BTreeSet;

use mercer_gram::Silent;
use mercer_kernels::{Kernel, Pairwise, Predictor};
use mercer_multiclass::{Multiclass, Strategy};

type Recipe = BTreeSet<&'static str>;

fn recipe(ingredients: &'static str) -> Recipe {
    ingredients.split(' ').collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let classes = ["savoury", "sweet"];
    let (recipes, labels): (Vec<Recipe>, Vec<usize>) = [
        (recipe("onion garlic tomato pasta"), 0),
        (recipe("egg butter cheese onion"), 0),
        (recipe("rice garlic ginger egg"), 0),
        (recipe("flour sugar butter egg"), 1),
        (recipe("rice milk sugar cinnamon"), 1),
        (recipe("apple flour butter cinnamon"), 1),
    ]
    .into_iter()
    .unzip();

    let kernel = Pairwise::new(|a: &Recipe, b: &Recipe| {
        a.intersection(b).count() as f64 / a.union(b).count() as f64
    });
    let gram = kernel.gram(&recipes, &Silent)?;
    let fit = Multiclass::new(Strategy::OneVsRest).c(10.0).fit(&gram, &labels, classes.len())?;

    let support: Vec<Recipe> = fit.support_vectors().iter().map(|&i| recipes[i].clone()).collect();
    let predictor = Predictor::new(&kernel, &support[..], fit.expansion())?;
    let new = [recipe("apple sugar milk"), recipe("tomato rice onion")];
    for (recipe, score) in new.iter().zip(predictor.decision_values(&new, &Silent)?) {
        println!("{recipe:?}: {} ({score:+.2})", classes[usize::from(score > 0.0)]);
    }
    Ok(())
}
