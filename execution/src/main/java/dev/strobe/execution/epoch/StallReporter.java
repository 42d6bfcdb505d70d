package dev.strobe.execution.epoch;

import static dev.strobe.execution.operator.Time.NEVER;

import dev.strobe.execution.operator.Time;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Step;
import dev.strobe.execution.task.StepReport;
import dev.strobe.state.KeyGroupRange;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says in the log, once for each standstill, what is keeping a watermark or an epoch back. */
final class StallReporter {
  private static final Logger LOG = LoggerFactory.getLogger(StallReporter.class);

  private record Place(String step, KeyGroupRange keyGroups) {}

  private record Standstill(long watermark, long warnAt) {}

  private final long patienceMillis = Long.getLong("strobe.stallWarningMillis", 30_000);
  private final Plan plan;
  private final Tasks tasks;
  private final Map<Place, Standstill> standstills = new HashMap<>();
  private long warnOfEpochAt = NEVER;

  StallReporter(Plan plan, Tasks tasks) {
    this.tasks = tasks;
    this.plan = plan;
  }

  void epochCut(long now) {
    // A batch job's epoch rightly takes as long as its input does.
    warnOfEpochAt = plan.kind() == Plan.Kind.BATCH ? NEVER : now + patienceMillis;
  }

  /** Returns when to check again. */
  long checkEpoch(EpochReports reports, long now) {
    if (now >= warnOfEpochAt) {
      warnOfEpochAt = NEVER;
      LOG.warn(
          "Epoch {} has not ended for {} ms, so nothing is being committed. It waits for the stage of {}.{}",
          reports.barrier().epoch(),
          patienceMillis,
          plan.stages().get(reports.firstAwaitedStage()).steps().stream().map(Step::name).toList(),
          tasks.whereabouts().stream().map(place -> "\n  " + place).collect(Collectors.joining()));
    }
    return warnOfEpochAt;
  }

  void checkWatermarks(List<StepReport> steps, long now) {
    for (StepReport step : steps) {
      Place place = new Place(step.name(), step.progress().keyGroups());
      long watermark = step.progress().outputWatermark();
      Standstill known = standstills.get(place);
      if (step.hold() == null) {
        standstills.remove(place);
      } else if (known == null || known.watermark() != watermark) {
        standstills.put(place, new Standstill(watermark, now + patienceMillis));
      } else if (now >= known.warnAt()) {
        standstills.put(place, new Standstill(watermark, NEVER));
        LOG.warn(
            "The watermark of \"{}\" has stood at {} for {} ms. It is held by {}.",
            step.name(),
            Time.describe(watermark),
            patienceMillis,
            step.hold());
      }
    }
  }
}
