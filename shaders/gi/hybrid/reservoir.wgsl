// Keeps one of a stream of candidates, by its worth.

struct Reservoir {
    // The worth of all candidates so far, and of the one that is kept.
    total: f32,
    kept: f32,
    choice: f32,
}

// Evenly spread values of `choice` give evenly spread choices.
fn new_reservoir(choice: f32) -> Reservoir {
    return Reservoir(0.0, 0.0, choice);
}

// Whether this candidate replaces the one that is kept.
fn takes(reservoir: ptr<function, Reservoir>, worth: f32) -> bool {
    let choice = (*reservoir).choice;
    let total = (*reservoir).total + worth;
    let chance = worth / max(total, 1e-30);
    let taken = choice < chance;
    // What is left of the one number serves the next choice.
    let left = select(choice - chance, choice, taken) / select(1.0 - chance, chance, taken);
    *reservoir = Reservoir(total, select((*reservoir).kept, worth, taken), min(left, 0.99999));
    return taken;
}
