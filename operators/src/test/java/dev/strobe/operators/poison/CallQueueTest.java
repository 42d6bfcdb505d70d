package dev.strobe.operators.poison;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.strobe.execution.operator.StepException;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.harness.FakeContext;
import dev.strobe.operators.state.StateRow;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.channels.UnresolvedAddressException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Random;
import java.util.concurrent.TimeoutException;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.joda.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallQueueTest {
  private final RuntimeException unknown = new IllegalStateException("down");
  private final RuntimeException rejection = new NumberFormatException("bad");

  private final FakeContext context = new FakeContext();
  private final ElementType<Integer> type =
      new ElementType<>(VarIntCoder.of(), WindowingStrategy.globalDefault());
  private final CallRecorder<Integer> recorder = new CallRecorder<>(context, type);
  private final List<Integer> emitted = new ArrayList<>();
  private final List<Integer> letters = new ArrayList<>();
  private final HeldOutput.Port<Integer> port =
      HeldOutput.Port.of(type, element -> emitted.add(element.getValue()));
  private IntFunction<RuntimeException> failures = record -> null;
  private int tries;

  @ParameterizedTest
  @CsvSource({"0, false", "0, true", "1, false", "1, true", "7, false", "7, true"})
  void poisonAmongSoundRecordsIsSettledWithoutAPause(int keys, boolean bundles) {
    failures = record -> record < 3 || record == 700 ? unknown : null;
    long began = context.time().millis();
    process(queue(bundles), keys, 0, 2000);

    assertThat(letters).containsExactlyInAnyOrder(0, 1, 2, 700);
    assertThat(emitted)
        .containsExactlyInAnyOrderElementsOf(
            range(0, 2000).stream().filter(each -> !letters.contains(each)).toList());
    assertThat(emitted.stream().filter(each -> keys == 0 || each % keys == 0).toList()).isSorted();
    assertThat(context.time().millis()).isEqualTo(began);
  }

  @Test
  void aTryAfterAPauseDoesNotMakeTheLastRoundWaitForAnother() throws InterruptedException {
    failures = record -> record == 0 ? rejection : null;
    CallQueue<Integer> queue = queue(false);
    for (int record : range(0, 100)) {
      queue.add(recorder.callFor(null, Element.inGlobalWindow(record, Instant.EPOCH)));
      queue.run(false);
      if (record == 20) {
        context.time().clock().sleep(10);
        queue.retryDue();
      }
    }

    assertThat(letters).containsExactly(0);
    assertThat(emitted).isEqualTo(range(1, 100));
  }

  @Test
  void aLoneRecordIsSettledByTimeAndSoonerIfItsDataWasRejected() {
    failures = record -> record == 0 ? rejection : new NullPointerException();
    CallQueue<Integer> queue = queue(false);
    long began = context.time().millis();
    process(queue, 0, 0, 1);
    assertThat(context.time().millis() - began).isBetween(1000L, 2000L);

    process(queue, 0, 1, 4);
    assertThat(context.time().millis() - began).isBetween(16_000L, 18_000L);
    assertThat(letters).containsExactly(0, 1, 2, 3);
  }

  @ParameterizedTest
  @CsvSource({"0, 1", "0, 10", "100, 1"})
  void anUnknownFailureWithNothingToCompareWithFailsTheJobAndSaysWhy(int before, int failing) {
    failures = record -> record >= before ? unknown : null;

    assertThatThrownBy(() -> process(queue(false), 0, 0, before + failing))
        .hasCause(unknown)
        .hasMessageContainingAll("not set aside", "throw an IllegalArgumentException");
    assertThat(letters).isEmpty();
  }

  @Test
  void anEarlierPoisonRecordDoesNotConvictALoneOneWithItsException() {
    CallQueue<Integer> queue = queue(false);
    failures = record -> record == 0 || record == 100 ? unknown : null;
    process(queue, 0, 0, 100);

    assertThatThrownBy(() -> process(queue, 0, 100, 101))
        .isInstanceOfSatisfying(
            StepException.class, e -> assertThat(e.undecided().followsProgress()).isTrue());
    assertThat(letters).containsExactly(0);
  }

  @Test
  void aBugInOrAboutAClientDoesNotBlameTheRecord() {
    class ConnectionPool {
      void borrow(List<String> servers) {
        servers.add(servers.get(0));
      }
    }
    Map<String, Connection> connections = Map.of();

    assertThat(
            List.of(
                catchThrowable(() -> new ConnectionPool().borrow(new ArrayList<>())),
                catchThrowable(() -> connections.get("main").close())))
        .map(Failures::kindOf)
        .containsOnly(Failures.Kind.UNKNOWN);
  }

  @Test
  void anOutageIsFoundBehindAnExceptionThatBlamesTheData() {
    rejection.addSuppressed(new RuntimeException(new ConnectException()));

    assertThat(List.of(rejection, new UnresolvedAddressException()))
        .map(Failures::kindOf)
        .containsOnly(Failures.Kind.OUTAGE);
  }

  @Test
  void anOutageThatEndsBetweenTriesKeepsTheOrder() {
    long endsAt = context.time().millis() + 10_000;
    failures = record -> record >= 95 && context.time().millis() < endsAt ? unknown : null;
    process(queue(false), 0, 0, 100);

    assertThat(emitted).isEqualTo(range(0, 100));
  }

  @Test
  void callsOfAnotherMethodThatPassInAnOutageProveNothing() {
    long endsAt = context.time().millis() + 5_000;
    failures = record -> context.time().millis() < endsAt ? unknown : null;
    CallQueue<Integer> queue = queue(false);
    queue.add(
        recorder.callFor(
            new StateRow.Id(new byte[0], 0, GlobalWindow.INSTANCE),
            Element.inGlobalWindow(7, Instant.EPOCH)));
    for (int key = 0; key < 100; key++) {
      queue.add(
          Call.ofExpiration(new StateRow.Id(new byte[] {(byte) key}, 0, GlobalWindow.INSTANCE)));
      queue.run(false);
    }
    queue.settle();

    assertThat(letters).isEmpty();
    assertThat(emitted).containsExactly(7);
  }

  @Test
  void aLongOutageFailsTheJobWhateverItThrows() {
    for (RuntimeException failure : List.of(unknown, rejection)) {
      failures = record -> failure;
      assertThatThrownBy(() -> process(queue(false), 0, 0, 11)).hasCause(failure);
    }
    assertThat(letters).isEmpty();
  }

  @Test
  void anOutageThatBeginsWithTheLastRecordOfABusyEpochFailsTheJob() {
    CallQueue<Integer> queue = queue(false);
    failures = record -> record == 199 ? unknown : null;
    queue.retryDue();
    process(queue, 0, 0, 100);

    assertThatThrownBy(() -> process(queue, 0, 100, 200)).hasCause(unknown);
    assertThat(letters).isEmpty();
  }

  @Test
  void aKnownOutageOfOnlySomeRecordsFailsTheJob() {
    RuntimeException refused = new IllegalArgumentException(new ConnectException());
    failures = record -> record == 5 ? refused : null;

    assertThatThrownBy(() -> process(queue(true), 0, 0, 100)).hasCause(refused);
    assertThat(letters).isEmpty();
  }

  @Test
  void aFlappingOutageMakesNoLetters() {
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      int down = 1 + random.nextInt(6);
      int up = 1 + random.nextInt(6);
      double chance = 0.6 * random.nextDouble();
      failures =
          seed % 2 == 0
              ? record -> tries % (down + up) < down ? unknown : null
              : record -> random.nextDouble() < chance ? unknown : null;
      emitted.clear();
      int keys = seed % 3;
      Throwable outage = catchThrowable(() -> process(queue(false), keys, 0, 200));

      assertThat(letters).as("seed " + seed).isEmpty();
      assertThat(emitted)
          .as("seed " + seed)
          .isEqualTo(range(0, outage == null ? 200 : emitted.size()));
      assertThat(outage == null || outage.getCause() == unknown).isTrue();
    }
  }

  @Test
  void aLargeOutputGoesToAFileAndKeepsItsOrder() {
    HeldOutput output = new HeldOutput(context, List.of(port));
    range(0, 200_000)
        .forEach(each -> output.add(0, port, Element.inGlobalWindow(each, Instant.EPOCH)));
    output.seal();
    assertThat(output.heapBytes()).isLessThan(3 << 20);
    output.emit();

    assertThat(emitted).isEqualTo(range(0, 200_000));
  }

  @Test
  void exceptionsAreToldApartByTheirCauses() {
    Map.of(
            new RuntimeException(new OutOfMemoryError()),
            Failures.Kind.FATAL,
            new SQLException("", "08006"),
            Failures.Kind.OUTAGE,
            new SQLException("", "40001"),
            Failures.Kind.OUTAGE,
            new RuntimeException(new TimeoutException()),
            Failures.Kind.OUTAGE,
            new IOException("503"),
            Failures.Kind.OUTAGE,
            new SQLException("", "23505"),
            Failures.Kind.BAD_DATA,
            new CoderException(""),
            Failures.Kind.BAD_DATA,
            new NullPointerException(),
            Failures.Kind.MISSING_VALUE,
            new NoSuchElementException("Pool exhausted"),
            Failures.Kind.UNKNOWN)
        .forEach(
            (failure, kind) ->
                assertThat(Failures.kindOf(failure)).as("" + failure).isEqualTo(kind));
  }

  /** Runs one epoch. Without keys, the calls have no state row. */
  private void process(CallQueue<Integer> queue, int keys, int from, int to) {
    for (int record : range(from, to)) {
      StateRow.Id row =
          keys == 0
              ? null
              : new StateRow.Id(new byte[] {(byte) (record % keys)}, 0, GlobalWindow.INSTANCE);
      queue.addLast(recorder.callFor(row, Element.inGlobalWindow(record, Instant.EPOCH)));
      queue.run(false);
    }
    queue.settle();
    queue.epochEnded();
  }

  private static List<Integer> range(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }

  private CallQueue<Integer> queue(boolean bundles) {
    return new CallQueue<>(
        context,
        new CallQueue.Target<>() {
          @Override
          public boolean finishesBundles() {
            return bundles;
          }

          @Override
          public CallQueue.Try tryOut(List<Call<Integer>> calls, boolean isTrial) {
            HeldOutput output = new HeldOutput(context, List.of(port));
            for (int i = 0; i < calls.size(); i++) {
              if (calls.get(i).kind() != FailedCall.Kind.ELEMENT) {
                continue;
              }
              Element<Integer> element = calls.get(i).takeElement();
              tries++;
              RuntimeException failure = failures.apply(element.getValue());
              if (failure != null) {
                return new CallQueue.Try(null, failure, bundles ? calls.size() : i);
              }
              output.add(0, port, element);
            }
            return new CallQueue.Try(output, null, calls.size());
          }

          @Override
          public void reuse(HeldOutput empty) {}

          @Override
          public void suspend(Call<Integer> call, boolean suspended) {}

          @Override
          public void setAside(Call<Integer> call, Throwable failure) {
            letters.add(call.takeElement().getValue());
          }

          @Override
          public RuntimeException fail(Call<Integer> call, Throwable failure) {
            return context.fail(failure);
          }
        });
  }
}
