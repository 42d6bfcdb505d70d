package dev.strobe.operators.pardo;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;

import dev.strobe.execution.operator.Operator;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.Whereabouts;
import dev.strobe.operators.shared.UserCodeOperator;
import java.util.Collection;
import java.util.List;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.beam.sdk.util.UserCodeException;
import org.joda.time.Instant;

/** Assigns windows. For fixed and sliding ones, elements of one period share a single list. */
public final class WindowAssigner<T> extends UserCodeOperator implements Receiver<Element<T>> {
  public record Factory(WindowFn<?, ?> windowFn) implements OperatorFactory {
    @Override
    public String describe() {
      return "assigns windows";
    }

    @Override
    public Operator create(OperatorContext context) {
      return new WindowAssigner<>(SerializableUtils.clone(windowFn), context);
    }
  }

  private final WindowFn<T, BoundedWindow> windowFn;
  private final Receiver<Element<T>> output;
  private final Receiver<Element<T>> assign = this::assignByFunction;

  /** How long the assigned windows stay the same; zero if they may depend on more than time. */
  private final long periodMillis;

  private long cachedFrom;
  private long cachedTo;
  private Collection<BoundedWindow> cached = List.of();

  @SuppressWarnings("unchecked") // The pipeline applied it to elements of this type.
  private WindowAssigner(WindowFn<?, ?> windowFn, OperatorContext context) {
    super(context, context.name());
    this.windowFn = (WindowFn<T, BoundedWindow>) windowFn;
    this.output = context.output(0);
    this.periodMillis = periodOf(windowFn);
    if (windowFn.getClass() == GlobalWindows.class) {
      cachedFrom = Long.MIN_VALUE;
      cachedTo = Long.MAX_VALUE;
      cached = Element.GLOBAL_WINDOW;
    }
  }

  private static long periodOf(WindowFn<?, ?> windowFn) {
    if (windowFn.getClass() == FixedWindows.class) {
      return ((FixedWindows) windowFn).getSize().getMillis();
    }
    if (windowFn.getClass() == SlidingWindows.class) {
      SlidingWindows sliding = (SlidingWindows) windowFn;
      long period = sliding.getPeriod().getMillis();
      return sliding.getSize().getMillis() % period == 0 ? period : 0;
    }
    return 0;
  }

  @Override
  public void accept(Element<T> element) {
    countElements(1);
    // An element that was in several windows is assigned anew once for each.
    long timestamp = element.getTimestamp().getMillis();
    if (timestamp >= cachedFrom && timestamp < cachedTo) {
      Element<T> assigned = element.inWindows(cached);
      for (int copies = element.getWindows().size(); copies > 0; copies--) {
        output.accept(assigned);
      }
      return;
    }
    int caller = enter();
    try {
      element.explodeInto(assign);
    } catch (Throwable t) {
      throw Whereabouts.fail(context, t, () -> Whereabouts.of(element));
    }
    leave(caller);
  }

  private void assignByFunction(Element<T> element) {
    Collection<BoundedWindow> windows;
    try {
      windows = List.copyOf(windowFn.assignWindows(contextFor(element)));
    } catch (Exception e) {
      throw UserCodeException.wrap(e);
    }
    if (windows.isEmpty()) {
      return;
    }
    // Near the ends of time, Beam's arithmetic is irregular.
    if (periodMillis > 0 && Math.abs(element.getTimestamp().getMillis()) < END_OF_TIME / 2) {
      remember(windows, element.getTimestamp().getMillis());
    }
    output.accept(element.inWindows(windows));
  }

  private void remember(Collection<BoundedWindow> windows, long timestamp) {
    long latestStart = Long.MIN_VALUE;
    for (BoundedWindow window : windows) {
      latestStart = Math.max(latestStart, ((IntervalWindow) window).start().getMillis());
    }
    // Before 1970 Beam's rounding differs from period to period, so only later periods are cached.
    if (latestStart >= periodMillis && timestamp >= latestStart) {
      cachedFrom = latestStart;
      cachedTo = latestStart + periodMillis;
      cached = windows;
    }
  }

  private WindowFn<T, BoundedWindow>.AssignContext contextFor(Element<T> element) {
    return windowFn.new AssignContext() {
      @Override
      public T element() {
        return element.getValue();
      }

      @Override
      public Instant timestamp() {
        return element.getTimestamp();
      }

      @Override
      public BoundedWindow window() {
        return element.window();
      }
    };
  }
}
