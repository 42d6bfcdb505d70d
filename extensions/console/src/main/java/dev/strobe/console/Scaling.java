package dev.strobe.console;

import static java.net.HttpURLConnection.HTTP_INTERNAL_ERROR;
import static java.util.Objects.requireNonNull;

import dev.strobe.console.http.Query;
import dev.strobe.console.http.Reply;
import dev.strobe.console.view.Secrets;
import dev.strobe.execution.job.RunningJob;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Scale;
import dev.strobe.execution.scale.AutoscaleStatus;
import dev.strobe.execution.scale.RescaleException;
import dev.strobe.execution.scale.RescaleStatus;
import dev.strobe.execution.scale.Rescaled;
import dev.strobe.runner.monitor.MonitoredJob;
import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** The API's call that changes the job's parallelism or mode, and what anyone may see of that. */
record Scaling(MonitoredJob job, Secrets secrets) {
  record Settings(int parallelism, String mode) {
    static Settings of(Scale scale) {
      return new Settings(
          requireNonNull(scale.parallelism()),
          requireNonNull(scale.realTime()) ? "real-time" : "micro-batch");
    }
  }

  record Outcome(
      String state, Settings from, Settings to, long preparingMillis, long pauseMillis) {}

  record Progress(Settings to, String phase, long millis) {}

  /** It leaves out why a rescale failed, since that may quote the job's data. */
  record Status(
      boolean possible,
      @Nullable Progress underWay,
      long succeeded,
      long failed,
      @Nullable Long lastPauseMillis,
      @Nullable AutoscaleStatus autoscale) {}

  static Status statusOf(RunningJob engine) {
    RescaleStatus now = engine.rescales();
    RescaleStatus.Progress underWay = now.underWay();
    return new Status(
        engine.canResumeMidway(),
        underWay == null
            ? null
            : new Progress(Settings.of(underWay.to()), underWay.phase().name(), underWay.millis()),
        now.succeeded(),
        now.failed(),
        now.last() == null ? null : now.last().pauseMillis(),
        engine.autoscaling().orElse(null));
  }

  /** Answers once the new scale is committed, or the job has given it up. */
  Reply scale(Query query) throws IOException {
    Scale change = new Scale(parallelismIn(query), realTimeIn(query));
    if (change.equals(Scale.NONE)) {
      throw new IllegalArgumentException("Give a parallelism, a mode, or both.");
    }
    try {
      Rescaled done = job.engine().scale(change).join();
      return Reply.json(
          new Outcome(
              job.result().getState().name(),
              Settings.of(done.from()),
              Settings.of(done.to()),
              done.preparingMillis(),
              done.pauseMillis()));
    } catch (RescaleException refusal) {
      throw new IllegalArgumentException(refusal.getMessage(), refusal);
    } catch (CompletionException e) {
      String problem = String.valueOf(requireNonNull(e.getCause()).getMessage());
      return Reply.error(HTTP_INTERNAL_ERROR, secrets.hideIn(problem));
    }
  }

  private static @Nullable Integer parallelismIn(Query query) {
    String text = query.parameters().get("parallelism");
    try {
      return text == null ? null : Integer.valueOf(text);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "'%s' is not a parallelism. Give from 1 to %d.".formatted(text, Plan.KEY_GROUPS), e);
    }
  }

  /** Takes the spelling of {@code --executionMode} too. */
  private static @Nullable Boolean realTimeIn(Query query) {
    String text = query.parameters().get("mode");
    if (text == null) {
      return null;
    }
    return switch (text.toLowerCase(Locale.ROOT).replace('_', '-')) {
      case "real-time" -> true;
      case "micro-batch" -> false;
      default ->
          throw new IllegalArgumentException(
              "'%s' is not a mode. Give real-time or micro-batch.".formatted(text));
    };
  }
}
