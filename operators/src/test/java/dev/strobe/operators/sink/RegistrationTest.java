package dev.strobe.operators.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.connector.sink.Sink;
import dev.strobe.operators.harness.FakeContext;
import dev.strobe.operators.metrics.JobMetrics;
import dev.strobe.operators.state.KeySpace;
import dev.strobe.operators.state.RangeScan;
import dev.strobe.state.ByteStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.junit.jupiter.api.Test;

class RegistrationTest {
  private final FakeContext context = new FakeContext();
  private final List<String> calls = new ArrayList<>();
  private Outbox<String> outbox;
  private SinkCommitter<String> committer;

  RegistrationTest() {
    start();
  }

  @Test
  void aWriterIsRegisteredBeforeItsFirstOutputAndAfterALongPause() throws Exception {
    outbox.add("a");
    assertThat(calls).containsExactly("register 0 a");
    commit();
    deliver();
    outbox.add("b");
    commit();
    deliver();
    context.time().advance(Duration.ofDays(8).toMillis());
    outbox.add("c");
    assertThat(calls)
        .containsExactly(
            "register 0 a", "openRegistered", "deliver 1", "deliver 2", "register 2 c");
  }

  @Test
  void aWriterWhoseOutputWaitsIsNotRegisteredAgain() throws Exception {
    outbox.add("a");
    commit();
    context.time().advance(Duration.ofDays(1).toMillis());
    outbox.add("b");
    assertThat(calls).containsExactly("register 0 a");
  }

  @Test
  void aRestoredWriterCountsAsRegistered() throws Exception {
    outbox.add("a");
    commit();
    context.restart();
    start();
    deliver();
    assertThat(calls).containsExactly("register 0 a", "openRegistered", "deliver 1");
  }

  @Test
  void aWriterOfFormat1DoesNotCountAsRegistered() throws Exception {
    outbox.add("a");
    commit();
    ByteStore.Entry stored = RangeScan.of(context.store(), KeySpace.RECORDS.prefix()).next();
    context.store().clear();
    context.store().put(0, Arrays.copyOf(stored.key(), stored.key().length - 1), stored.value());
    start();
    deliver();
    assertThat(calls).containsExactly("register 0 a", "open", "deliver 1");
  }

  @Test
  void aSessionThatWasOpenedEarlyTakesTheFirstDelivery() throws Exception {
    committer.openEarly();
    outbox.add("a");
    commit();
    deliver();
    committer.close();
    assertThat(calls).containsExactly("open", "register 0 a", "deliver 1", "close");
  }

  @Test
  void anEarlySessionIsReplacedAfterALongPause() throws Exception {
    committer.openEarly();
    context.time().advance(Duration.ofDays(8).toMillis());
    outbox.add("a");
    commit();
    deliver();
    assertThat(calls)
        .containsExactly("open", "register 0 a", "close", "openRegistered", "deliver 1");
  }

  @Test
  void anEarlySessionWithoutOutputIsClosed() throws Exception {
    committer.openEarly();
    committer.close();
    assertThat(calls).containsExactly("open", "close");
  }

  private void start() {
    outbox = new Outbox<>(context, StringUtf8Coder.of());
    committer =
        new SinkCommitter<>(
            new Recorder(calls), outbox, context, new JobMetrics().register("step"));
    outbox.restore();
  }

  private void commit() throws Exception {
    outbox.seal(1);
    context.commit();
  }

  private void deliver() {
    committer.send(List.copyOf(outbox.sealed()));
    assertThat(committer.poll()).isTrue();
  }

  private record Recorder(List<String> calls) implements Sink<String>, Sink.Session<String> {
    @Override
    public boolean opensEarly() {
      return true;
    }

    @Override
    public void close() {
      calls.add("close");
    }

    @Override
    public void register(String writer, long lastEpoch, String next) {
      calls.add("register " + lastEpoch + " " + next);
    }

    @Override
    public Session<String> open(String writer) {
      calls.add("open");
      return this;
    }

    @Override
    public Session<String> openRegistered(String writer) {
      calls.add("openRegistered");
      return this;
    }

    @Override
    public long lastEpoch() {
      return 0;
    }

    @Override
    public void deliver(Delivery<String> delivery) {
      calls.add("deliver " + delivery.epoch());
    }
  }
}
