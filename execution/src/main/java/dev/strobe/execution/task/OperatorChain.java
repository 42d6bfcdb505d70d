package dev.strobe.execution.task;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static dev.strobe.execution.operator.Timestamps.NEVER;

import dev.strobe.execution.exchange.EdgeWriter;
import dev.strobe.execution.exchange.TaskChannels;
import dev.strobe.execution.inspect.Activity;
import dev.strobe.execution.inspect.TaskInspector;
import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.BatchReceiver;
import dev.strobe.execution.operator.CallRecord;
import dev.strobe.execution.operator.FanOut;
import dev.strobe.execution.operator.Feeding;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.execution.operator.SetupException;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.plan.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The fused operators of one task. It calls them in order, and names the one that fails. */
final class OperatorChain {
  private static final Logger LOG = LoggerFactory.getLogger(OperatorChain.class);

  /** A call to one operator. */
  private interface Call {
    boolean on(Operator operator, StepContext context) throws Exception;
  }

  final TaskSpec spec;
  final TaskEnvironment environment;
  final TaskEpochs epochs;
  final TaskInspector inspector;
  final Set<String> noLongerCareful = new HashSet<>();
  private final Activity activity;
  private final List<Step> steps;
  private final StepContext[] contexts;
  private final Operator[] operators;
  private @Nullable StepException failure;
  private boolean emitsDelayed;

  OperatorChain(
      TaskSpec spec,
      TaskEnvironment environment,
      TaskEpochs epochs,
      List<InputChannel> inputs,
      List<TaskChannels.Outgoing> outgoing) {
    this.spec = spec;
    this.environment = environment;
    this.epochs = epochs;
    this.steps = spec.stage().steps();
    this.inspector =
        new TaskInspector(
            steps.stream().map(Step::name).toList(),
            spec.stage().probes(),
            spec.id().partition(),
            environment.clock(),
            environment.blockingPool());
    this.activity = inspector.activity();
    this.contexts = new StepContext[steps.size()];
    this.operators = new Operator[steps.size()];
    // Stand-ins, so that a chain that failed to open can be closed like any other.
    Arrays.fill(operators, new Operator() {});
    for (int i = 0; i < contexts.length; i++) {
      contexts[i] = createContext(i, inputs, outgoing);
    }
  }

  private StepContext createContext(
      int index, List<InputChannel> inputs, List<TaskChannels.Outgoing> outgoing) {
    Step step = steps.get(index);
    StepWatermarks time =
        new StepWatermarks(
            environment.clock(),
            epochs,
            step.inputs().stream().map(input -> contexts[input.step()].time()).toList(),
            inputs.stream().filter(input -> input.edge.to().step() == index).toList());
    StepProgress restored = spec.progress().get(step.name());
    if (restored != null) {
      time.restore(restored);
    }
    List<EdgeWriter> senders =
        outgoing.stream()
            .filter(out -> out.edge().from().step() == index)
            .map(TaskChannels.Outgoing::sender)
            .toList();
    return new StepContext(step, this, time, senders);
  }

  /** Opens the operators downstream first, since each needs its consumers when it is created. */
  void open() {
    for (int i = operators.length - 1; i >= 0; i--) {
      try {
        activity.set(i);
        contexts[i].openStore();
        operators[i] = steps.get(i).factory().create(contexts[i]);
        operators[i].activate();
        operators[i].open();
        contexts[i].sendProgress();
      } catch (SetupException e) {
        operators[i] = e.remains();
        throw contexts[i].fail(e.reason());
      } catch (Throwable t) {
        throw contexts[i].fail(t);
      }
    }
    activity.set(Activity.ENGINE);
  }

  @SuppressWarnings("unchecked") // The planner joins only steps whose element types agree.
  <T> Receiver<T> consumersOf(Step producer, int port) {
    Step.Input output = new Step.Input(steps.indexOf(producer), port);
    List<FanOut.Consumer<T>> consumers = new ArrayList<>();
    FanOut fanOut = null;
    for (int i = 0; i < operators.length; i++) {
      for (Step.Input input : steps.get(i).inputs()) {
        if (input.equals(output)) {
          int sampled = consumers.isEmpty() ? port : TaskInspector.NO_PORT;
          Receiver<T> link = inspector.link(output.step(), sampled, i, (Receiver<T>) operators[i]);
          consumers.add(new FanOut.Consumer<>(contexts[i], link));
          fanOut = fanOut == null ? steps.get(i).fanOut() : fanOut;
        }
      }
    }
    if (consumers.isEmpty()) {
      return inspector.link(output.step(), port, output.step(), element -> {});
    }
    if (consumers.size() == 1) {
      return consumers.get(0).receiver();
    }
    if (fanOut != null) {
      return fanOut.to(consumers);
    }
    return element -> {
      for (int i = 0; i < consumers.size(); i++) {
        consumers.get(i).receiver().accept(element);
      }
    };
  }

  /** Hands a channel's next batch to its operator, and returns the batch's size. */
  int feed(InputChannel input) {
    int index = input.edge.to().step();
    try {
      activity.set(index);
      operators[index].activate();
      int bytes = input.reader.readRecords((BatchReceiver) operators[index], input.edge.port());
      throwIfFailed();
      activity.set(Activity.ENGINE);
      return bytes;
    } catch (Throwable t) {
      throw contexts[index].fail(t);
    }
  }

  /** Hands a dead letter to its step. Without keys, the first task takes them all. */
  Feeding feedBack(TaskCommand.FeedBack.Letter letter) {
    Operator operator = operators[letter.step()];
    try {
      operator.activate();
      Feeding answer =
          steps.get(letter.step()).keyed() || spec.id().partition() == 0
              ? operator.feedBack(letter.contents(), letter.deadline())
              : new Feeding.Elsewhere();
      throwIfFailed();
      return answer;
    } catch (Throwable t) {
      throw contexts[letter.step()].fail(t);
    }
  }

  @Nullable String sourcePosition() {
    // A splittable DoFn that reads a source comes after its exchange.
    return emitsDelayed
        ? null
        : Stream.of(operators)
            .filter(Objects::nonNull)
            .map(Operator::sourcePosition)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
  }

  void emitDelayed(Runnable emit) {
    boolean before = emitsDelayed;
    emitsDelayed = true;
    emit.run();
    emitsDelayed = before;
  }

  /** Moves the watermarks through the chain, giving each operator a turn on the way. */
  boolean work() {
    return any(
        (operator, context) -> {
          context.time().advanceInput();
          boolean moved = operator.work();
          context.advanceOutput(operator);
          return moved;
        });
  }

  boolean hasBacklog() {
    return any((operator, context) -> operator.hasBacklog());
  }

  boolean isCaughtUp() {
    return !any((operator, context) -> !operator.isCaughtUp());
  }

  boolean prepareToEnd(Barrier barrier) {
    return !any((operator, context) -> !operator.prepareToEnd(barrier));
  }

  /** Ends the epoch, and returns what is to be committed. */
  List<StepReport> endEpoch(Barrier barrier) {
    each(
        (operator, context) -> {
          context.time().advanceInput();
          operator.endEpoch(barrier);
          context.advanceOutput(operator);
          return true;
        });
    List<StepReport> reports = new ArrayList<>();
    if (barrier.commits()) {
      each(
          (operator, context) -> {
            activity.set(Activity.COMMIT);
            return reports.add(context.save(operator));
          });
    }
    return reports;
  }

  /** Lets stateless operators record their work in an epoch that a later commit will cover. */
  void saveWithoutCommit() {
    each((operator, context) -> operator.save().isEmpty());
  }

  List<StepStatus> read() {
    List<StepStatus> statuses = new ArrayList<>();
    each(
        (operator, context) ->
            statuses.add(context.read(operator, inspector.keysAt(statuses.size()))));
    return statuses;
  }

  Map<String, StepProgress> progress() {
    Map<String, StepProgress> progress = new HashMap<>();
    for (StepContext context : contexts) {
      progress.put(context.name(), context.progress());
    }
    return progress;
  }

  long unsealedBytes() {
    long bytes = 0;
    for (StepContext context : contexts) {
      bytes += context.unsealedBytes();
    }
    return bytes;
  }

  long elementCount() {
    return Arrays.stream(operators).mapToLong(Operator::elementCount).sum();
  }

  long wakeUpAt() {
    long earliest = NEVER;
    for (Operator operator : operators) {
      earliest = Math.min(earliest, operator.wakeUpAt());
    }
    return earliest;
  }

  boolean isFinished() {
    for (StepContext context : contexts) {
      if (context.time().outputWatermark() < END_OF_TIME) {
        return false;
      }
    }
    return true;
  }

  /** Closes every operator. A failure to close loses nothing, so it is only logged. */
  void close() {
    for (int i = 0; i < operators.length; i++) {
      try {
        operators[i].activate();
        operators[i].close();
      } catch (Throwable t) {
        LOG.warn("Transform \"{}\" failed to close", contexts[i].name(), t);
      }
    }
    for (StepContext context : contexts) {
      context.close();
    }
  }

  /** Keeps the first failure. Later ones are the same exception passing through upstream steps. */
  StepException fail(String step, Throwable cause, @Nullable CallRecord call) {
    if (failure == null) {
      failure = new StepException(step, spec.id().partition(), epochs.current(), cause);
    }
    failure.passes(step, call);
    if (noLongerCareful.contains(step) && failure.suspects().contains(step)) {
      failure.markAfterCare();
    }
    return failure;
  }

  private void throwIfFailed() {
    if (failure != null) {
      throw failure;
    }
  }

  private void each(Call call) {
    boolean unused = any(call);
  }

  /** Makes the call on every operator, and says whether any answered true. */
  private boolean any(Call call) {
    boolean result = false;
    for (int i = 0; i < operators.length; i++) {
      try {
        activity.set(i);
        operators[i].activate();
        result |= call.on(operators[i], contexts[i]);
        throwIfFailed();
      } catch (Throwable t) {
        throw contexts[i].fail(t);
      }
    }
    activity.set(Activity.ENGINE);
    return result;
  }
}
