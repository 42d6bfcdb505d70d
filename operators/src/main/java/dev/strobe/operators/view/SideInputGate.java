package dev.strobe.operators.view;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.BatchReceiver;
import dev.strobe.execution.operator.Hold;
import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementCodec;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.element.EncodedReceiver;
import dev.strobe.operators.shared.BeamResources;
import dev.strobe.operators.shared.UserCodeOperator;
import dev.strobe.operators.state.ElementBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.util.SerializableUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps elements in state until the side inputs for their window are ready. The gate blocks no
 * channel, and holds the DoFn's input watermark, so no timer overtakes a waiting element.
 */
public final class SideInputGate<T> extends UserCodeOperator
    implements Receiver<Element<T>>, EncodedReceiver, BatchReceiver {
  /** The broadcast edge of each view has that view's index as its port. */
  public record Factory<T>(
      String transform, ElementType<T> type, List<ViewSpec> views, boolean keyed)
      implements OperatorFactory {
    @Override
    public String describe() {
      return "holds elements until their side inputs are ready";
    }

    @Override
    public Operator create(OperatorContext context) {
      return new SideInputGate<>(SerializableUtils.clone(this), context);
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(SideInputGate.class);

  private final String transform;
  private final boolean keyed;
  private final SideInputs sideInputs;
  private final Receiver<Element<T>> output;
  private final Receiver<Element<T>> admit = this::admit;
  private final Codec<BoundedWindow> windows;
  private final ElementBuffer<T> buffer;
  private final Map<BoundedWindow, ElementBuffer.Waiting> waiting = new LinkedHashMap<>();
  private final Deque<BoundedWindow> ready = new ArrayDeque<>();
  private final long[] watermarksSeen;

  private long dropped;
  private boolean viewsChanged = true;
  private @Nullable BoundedWindow lastPassed;

  private SideInputGate(Factory<T> spec, OperatorContext context) {
    super(context, spec.transform());
    this.transform = spec.transform();
    this.keyed = spec.keyed();
    this.sideInputs = new SideInputs(spec.views(), BeamResources.of(context).views());
    this.output = context.output(0);
    this.windows = Codec.of(spec.type().windowCoder());
    this.buffer = new ElementBuffer<>(context, spec.type(), spec.keyed());
    this.watermarksSeen = new long[spec.views().size()];
  }

  @Override
  public void open() {
    sideInputs.follow(context.time());
    ((SideInputs.User) output.target()).use(sideInputs);
    buffer.restore().forEach(queue -> waiting.put(windows.fromBytes(queue.label()), queue));
  }

  @Override
  public void acceptBatch(int port, byte[] bytes, int from, int to) {
    sideInputs.update(port, new ByteSource(bytes, from, to));
    viewsChanged = true;
    lastPassed = null;
  }

  @Override
  public void accept(Element<T> element) {
    countElements(1);
    try {
      element.explodeInto(admit);
    } catch (Throwable t) {
      throw context.fail(t);
    }
  }

  /** Stores an element that has to wait without decoding it, if its window has a queue already. */
  @Override
  public boolean offerEncoded(ElementCodec.Header header, byte[] bytes, int from, int to) {
    ElementBuffer.Waiting queue =
        keyed || header.windows().size() > 1 ? null : waiting.get(header.windows().get(0));
    if (queue != null) {
      buffer.addEncoded(queue, header.timestamp(), bytes, from, to);
    }
    return queue != null;
  }

  private void admit(Element<T> element) {
    BoundedWindow window = element.window();
    if (!window.equals(lastPassed)) {
      // Even in a window that is ready, an element stays behind those that still wait.
      ElementBuffer.Waiting queue = waiting.get(window);
      if (queue == null && sideInputs.firstMissing(window, context.time()) != null) {
        queue = buffer.newQueue(windows.toBytes(window));
        waiting.put(window, queue);
      }
      if (queue != null) {
        buffer.add(queue, element);
        return;
      }
      ViewSpec released = sideInputs.firstReleased(window, context.time().outputWatermark());
      if (released != null) {
        drop(window, released);
        return;
      }
      lastPassed = window;
    }
    output.accept(element);
  }

  /** Drops an element that has expired here and downstream, rather than show it an empty view. */
  private void drop(BoundedWindow window, ViewSpec released) {
    int caller = enter();
    countDropped(1);
    leave(caller);
    if (Long.bitCount(++dropped) == 1) {
      LOG.warn(
          "\"{}\" has dropped {} late element(s) in this task, the last in the window {}. It is past"
              + " all allowed lateness, so \"{}\" is gone. Raise withAllowedLateness to keep them.",
          transform,
          dropped,
          window,
          released.publisher());
    }
  }

  @Override
  public boolean work() {
    if (!hasBacklog()) {
      return false;
    }
    // Release several chunks, so that the queue shrinks even while input refills it.
    ElementBuffer.Waiting queue = requireNonNull(waiting.get(ready.element()));
    for (int chunks = 0; chunks < 4; chunks++) {
      if (!buffer.releaseSome(queue, output)) {
        waiting.remove(ready.remove());
        break;
      }
    }
    return true;
  }

  private void findReadyWindows() {
    for (int port = 0; port < watermarksSeen.length; port++) {
      long watermark = context.time().broadcastWatermark(port);
      viewsChanged |= watermark != watermarksSeen[port];
      watermarksSeen[port] = watermark;
    }
    if (viewsChanged) {
      viewsChanged = false;
      for (BoundedWindow window : waiting.keySet()) {
        if (sideInputs.firstMissing(window, context.time()) == null) {
          ready.add(window);
        }
      }
    }
  }

  @Override
  public boolean hasBacklog() {
    if (ready.isEmpty()) {
      findReadyWindows();
    }
    return !ready.isEmpty();
  }

  @Override
  public long eventTimeHold() {
    return buffer.hold();
  }

  @Override
  public Hold explainHold() {
    for (BoundedWindow window : waiting.keySet()) {
      ViewSpec view = sideInputs.firstMissing(window, context.time());
      if (view != null) {
        String cause =
            "elements in window %s that wait for \"%s\"".formatted(window, view.publisher());
        return new Hold(cause, null, view.publisher());
      }
    }
    return new Hold("elements that waited for a side input", null, null);
  }

  @Override
  protected List<byte[]> saveState() {
    buffer.save();
    return List.of();
  }
}
