package dev.strobe.flink.kafka;

import dev.strobe.connector.sink.ShardedWriteSuccessor;
import dev.strobe.execution.plan.Step;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.StateMapper;
import dev.strobe.operators.sink.SinkOperator;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Lets Strobe's Kafka sink follow KafkaIO's {@code withEOS}.
 *
 * <p>The savepoint of a busy job holds records of that write, because it waits for each checkpoint.
 * Flink writes them while it stops, so moving them would repeat them. But that last write can fail,
 * and only Kafka can tell. So this mapper asks it.
 */
public final class ExactlyOnceWriteMapper implements StateMapper {
  private static final String STOP_AGAIN =
      "Start the job on Flink from this savepoint, stop it with `flink stop`, and use the savepoint"
          + " that this prints";

  @Override
  public void map(ImportPlan plan) throws IOException {
    for (Step step : plan.job().plan().steps()) {
      if (step.factory() instanceof SinkOperator.Factory<?> factory
          && factory.sink() instanceof ShardedWriteSuccessor sink) {
        Optional<SavedWrite> saved = SavedWrite.before(step, sink.destination(), plan);
        if (saved.isPresent()) {
          saved.get().ignoreIn(plan);
          if (plan.job().droppable().stream().anyMatch(step.path()::isPartOf)) {
            plan.note(step, "any records that withEOS has not written are dropped");
          } else {
            problemWith(saved.get(), sink).ifPresent(problem -> plan.refuse(step, problem));
          }
        }
      }
    }
  }

  private static Optional<String> problemWith(SavedWrite write, ShardedWriteSuccessor sink)
      throws InterruptedIOException {
    if (write.hasUnnumberedRecords()) {
      return Optional.of(
          "records were waiting for the trigger of withEOSTriggerConfig. Start the job on Flink from"
              + " this savepoint without that setting, and stop it with `flink stop` once each shard"
              + " has written");
    }
    Map<Integer, Long> numbered = write.numbered();
    if (shortfall(write.written(), numbered) == 0) {
      return Optional.empty();
    }
    Map<Integer, String> writerIds = write.writerIds();
    if (writerIds.isEmpty()) {
      return Optional.of(cannotTell("They are its first, so it has no id by which to ask Kafka"));
    }
    try {
      return problemWith(numbered, sink.lastWritten(writerIds));
    } catch (IOException e) {
      return Optional.of(cannotTell(e.getMessage() + ". Check the write's settings"));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  private static Optional<String> problemWith(
      Map<Integer, Long> numbered, Map<Integer, Long> last) {
    if (last.isEmpty()) {
      return Optional.of(
          cannotTell(
              "Kafka shows no consumer group of that write. Allow this user to describe the group,"
                  + " if it has not expired"));
    }
    Map<Integer, Long> written = new HashMap<>(last);
    written.replaceAll((shard, number) -> number + 1);
    long missing = shortfall(written, numbered);
    if (missing > 0) {
      return Optional.of(
          "withEOS has not written %d of the savepoint's records to Kafka. %s"
              .formatted(missing, STOP_AGAIN));
    }
    long surplus = shortfall(numbered, written);
    if (surplus > 0) {
      return Optional.of(
          ("withEOS has written %d records to Kafka that came after the savepoint, and they would be"
                  + " written again. Stop the job on Flink with `flink stop`, and use the savepoint"
                  + " that this prints")
              .formatted(surplus));
    }
    return Optional.empty();
  }

  private static String cannotTell(String why) {
    return "the savepoint has records that withEOS may not have written yet. "
        + why
        + ". If `flink stop` made the savepoint and reported no error, Flink has written them:"
        + " then pass --dropState with this transform's name";
  }

  /** By how many records the counts fall short of the goals, over all shards. */
  private static long shortfall(Map<Integer, Long> counts, Map<Integer, Long> goals) {
    return goals.entrySet().stream()
        .mapToLong(goal -> Math.max(0, goal.getValue() - counts.getOrDefault(goal.getKey(), 0L)))
        .sum();
  }
}
