//! The fuzz target that needs a device, on seeded bytes.

use std::panic::{AssertUnwindSafe, catch_unwind};

use douze_tests::fuzz::{Tally, calls_on};
use douze_tests::{Gpu, Profile, Result, pattern, scenarios};

scenarios![random_safe_calls_break_no_rule_of_vulkans];

/// Sets the number of sequences, for a longer run on a device where cargo-fuzz is not at hand.
const SEQUENCES_VARIABLE: &str = "DOUZE_SEQUENCES";

fn random_safe_calls_break_no_rule_of_vulkans(gpu: &Gpu) -> Result<()> {
    let count = std::env::var(SEQUENCES_VARIABLE).map_or(Ok(16), |text| text.trim().parse())?;
    let mut tally = Tally::default();
    let mut fails = |seed| {
        let run = AssertUnwindSafe(|| calls_on(gpu, &pattern(seed, 4096), &mut tally));
        // What else a failed sequence drew is not the next one's fault.
        catch_unwind(run).inspect_err(|_| drop(gpu.take_messages())).is_err()
    };
    let seeds = (0..count).map(|index| Profile::ALL.len() as u64 * index + gpu.profile as u64);
    let failed: Vec<_> = seeds.filter(|&seed| fails(seed)).collect();
    assert!(failed.is_empty(), "seeds {failed:?} failed, after {tally:?}");
    assert!(tally.lists.min(tally.refused) > 10 * count as u32, "{tally:?}");
    assert!(tally.tolerant_lists > 2 * count as u32, "{tally:?}");
    Ok(())
}
