package dev.strobe.flink.userstate;

import dev.strobe.flink.beam.SavedTimer;
import dev.strobe.operators.cells.RowTimer;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.layout.TimerIds;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;

/**
 * Decides which of the saved timers a DoFn can take over.
 *
 * @param declared the DoFn's timers and families, by Beam's prefixed ids
 * @param mayDrop takes an id as the DoFn once declared it
 */
record TimerRules(
    String transform,
    ElementType<?> input,
    Map<String, TimeDomain> declared,
    Predicate<String> mayDrop) {
  private static final String CLEANUP = "__StatefulParDoGcTimerId";
  private static final String SORT = "__StatefulParDoSortFlushTimerId";

  static RowTimer.Name nameOf(SavedTimer timer) {
    return new RowTimer.Name(timer.domain(), timer.family(), timer.id());
  }

  /** Whether a timer without a problem is set again. Strobe sorts and expires by its own means. */
  boolean moves(SavedTimer timer) {
    return declared.containsKey(nameOf(timer).storedId());
  }

  Optional<String> problemWith(SavedTimer timer, BoundedWindow window) {
    String stored = nameOf(timer).storedId();
    TimeDomain domain = declared.get(stored);
    if (domain == timer.domain() || stored.equals(SORT)) {
      return Optional.empty();
    } else if (stored.equals(CLEANUP)) {
      return problemWithCleanup(timer, window.maxTimestamp().getMillis());
    } else if (!TimerIds.isStored(stored)) {
      return Optional.of(
          "it has timers that no DoFn has set, so it was another kind of transform. Rename it, and give its old name to --dropState.");
    }
    String id = TimerIds.declared(stored);
    if (domain != null) {
      return Optional.of(
          "timer \"%s\" was in %s, and is now in %s. Undo that, or give the timer a new id and drop the old one."
              .formatted(id, timer.domain(), domain));
    }
    return mayDrop.test(id)
        ? Optional.empty()
        : Optional.of(
            "it no longer declares the timer \"%s\". Declare it again, or add --dropState=%s:%s"
                .formatted(id, transform, id));
  }

  /** A longer lateness would reopen windows that have expired, and a shorter one strand timers. */
  private Optional<String> problemWithCleanup(SavedTimer timer, long maxTimestamp) {
    long expiry = timer.time() - 1;
    return expiry == input.expiryOf(maxTimestamp)
        ? Optional.empty()
        : Optional.of(
            "its allowed lateness was %d ms, and is now %d ms. Use the one that the job had on Flink."
                .formatted(
                    expiry - maxTimestamp, input.windowing().getAllowedLateness().getMillis()));
  }
}
