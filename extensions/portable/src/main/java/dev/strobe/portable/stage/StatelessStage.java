package dev.strobe.portable.stage;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.Barrier;
import dev.strobe.execution.operator.Deadline;
import dev.strobe.execution.operator.Feeding;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.poison.CallRecorder;
import dev.strobe.operators.poison.OpenedLetter;
import dev.strobe.operators.shared.UserCodeOperator;
import dev.strobe.operators.view.SideInputs;
import dev.strobe.portable.worker.WireCodec;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operator for fused steps of another SDK that have no state, timers or restrictions. */
public final class StatelessStage<T> extends UserCodeOperator
    implements Receiver<Element<T>>, SideInputs.User {
  /** Groups are paged if the descriptor's input is encoded for that. */
  public record Factory<T>(StageSpec<T> spec, boolean pagesGroups) implements OperatorFactory {
    @Override
    public String describe() {
      return "runs steps in a worker";
    }

    @Override
    public void startWorkers(int parallelism) throws InterruptedException {
      spec.startWorkers(parallelism);
    }

    @Override
    public Operator create(OperatorContext context) {
      return new StatelessStage<>(this, context);
    }
  }

  private final WireCodec<T> codec;
  private final @Nullable LargeGroups groups;
  private final PendingBundle next;
  private final StageClient client;
  private final CarefulStage.Parts<T> parts;
  private @Nullable CarefulStage<T> careful;

  private StatelessStage(Factory<T> factory, OperatorContext context) {
    super(context, factory.spec().transform());
    StageSpec<T> spec = factory.spec();
    this.codec = new WireCodec<>(spec.input());
    this.groups = factory.pagesGroups() ? new LargeGroups(spec.input().coder()) : null;
    this.next = new PendingBundle(context.time(), spec);
    StageClient.StateServer state = groups == null ? StageClient.StateServer.NONE : groups;
    this.client = new StageClient(spec, context, context::output, state);
    this.parts =
        new CarefulStage.Parts<>(
            context,
            spec,
            client,
            next,
            new CallRecorder<>(context, spec.input(), spec.shownInput()),
            null,
            call -> send(call.takeElement()));
    this.careful = context.poison().startsCarefully() ? new CarefulStage<>(parts) : null;
  }

  @Override
  public void use(SideInputs sideInputs) {
    client.use(sideInputs);
    parts.recorder().use(sideInputs);
  }

  @Override
  public void accept(Element<T> element) {
    try {
      countElements(1);
      if (careful == null) {
        send(element);
      } else {
        careful.add(parts.recorder().callFor(null, element));
        careful.run(false);
      }
    } catch (Throwable t) {
      throw context.fail(t);
    }
  }

  private void send(Element<T> element) throws IOException, InterruptedException {
    if (element.getValueKind() != client.kind()) {
      next.runWith(client);
      client.setKind(element.getValueKind());
    }
    if (!add(element) || next.isFull()) {
      next.runWith(client);
    }
  }

  @Override
  public Feeding feedBack(byte[] contents, Deadline deadline)
      throws IOException, InterruptedException {
    OpenedLetter<T> letter;
    try {
      letter = new OpenedLetter<>(contents, parts.recorder(), false);
      letter.checkInTime(context.time(), deadline);
    } catch (OpenedLetter.Refusal refusal) {
      return refusal.asAnswer();
    }
    next.runWith(client);
    CarefulStage<T> calls = careful == null ? new CarefulStage<>(parts) : careful;
    careful = calls;
    countElements(1);
    calls.add(letter.claim(parts.recorder().callFor(null, requireNonNull(letter.element()))));
    calls.run(false);
    return new Feeding.Taken();
  }

  @Override
  public boolean hasBacklog() {
    return careful != null && careful.hasSuspects();
  }

  /** Returns whether all of the element was added. */
  private boolean add(Element<T> element) {
    ByteSink out = next.addElement();
    if (groups == null) {
      codec.write(element, out);
      return true;
    }
    codec.writeHeader(element, out);
    return groups.write(element.getValue(), out);
  }

  @Override
  public boolean work() throws IOException, InterruptedException {
    if (careful != null) {
      careful.work();
      careful = careful.endIfQuiet() ? null : careful;
    }
    boolean due = next.isDue();
    if (due) {
      next.runWith(client);
    }
    return due;
  }

  @Override
  public long wakeUpAt() {
    return careful == null ? next.wakeUpAt() : careful.wakeUpAt();
  }

  @Override
  public long eventTimeHold() {
    return careful == null ? next.eventTimeHold() : careful.hold();
  }

  @Override
  public String describeHold() {
    return "an open bundle";
  }

  @Override
  public long processingTimeHold() {
    return careful == null ? next.processingTimeHold() : careful.processingTimeHold();
  }

  @Override
  public void endEpoch(Barrier barrier) throws IOException, InterruptedException {
    if (careful != null) {
      careful.endEpoch();
    }
    next.runWith(client);
  }

  @Override
  protected List<byte[]> saveState() throws IOException, InterruptedException {
    client.save();
    return List.of();
  }
}
