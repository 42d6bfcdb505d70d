package dev.strobe.operators.view;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.OperatorTime;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.shared.SharedViews;
import dev.strobe.operators.shared.ViewContents;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.beam.repackaged.strobe.runners.core.SideInputReader;
import org.apache.beam.sdk.transforms.ViewFn;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.PCollectionView;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** The views that one DoFn can read in one task. Only the task's thread updates them. */
public final class SideInputs implements SideInputReader {
  public static final SideInputs NONE = new SideInputs(List.of(), new SharedViews());

  /** An operator that reads side inputs. It gets them from the {@link SideInputGate} before it. */
  public interface User {
    void use(SideInputs sideInputs);
  }

  /** A view's contents in one window, and the cached result of its ViewFn. */
  private static final class Version {
    private final ViewContents contents;
    private volatile @Nullable Object value;

    Version(ViewContents contents) {
      this.contents = contents;
    }

    @Nullable Object read(ViewFn<?, ?> viewFn) {
      Object known = value;
      if (known == null) {
        known = contents.as(viewFn);
        value = known;
      }
      return known;
    }
  }

  private record Source(ViewSpec spec, Map<BoundedWindow, Version> windows) {}

  private final SharedViews shared;
  private final List<Source> byPort = new ArrayList<>();
  private final Map<String, Source> byTag = new HashMap<>();
  private @Nullable OperatorTime gateTime;

  SideInputs(List<ViewSpec> views, SharedViews shared) {
    this.shared = shared;
    for (ViewSpec view : views) {
      Source source = new Source(view, new ConcurrentHashMap<>());
      byPort.add(source);
      byTag.put(view.tag(), source);
    }
  }

  /** Applies the records of a {@link ViewPublisher}. */
  void update(int port, ByteSource in) {
    Source source = byPort.get(port);
    ViewSpec view = source.spec();
    Codec<BoundedWindow> windows = Codec.of(view.type().windowCoder());
    while (in.hasMore()) {
      BoundedWindow window = windows.readSized(in);
      long version = in.readLong();
      int from = in.take(in.readLength());
      if (version == ViewContents.NO_VERSION) {
        source.windows().remove(window);
        shared.forget(view.publisher(), window);
      } else {
        ByteSource elements = new ByteSource(in.array(), from, in.position());
        ViewContents contents = new ViewContents(version, view.type().coder(), elements);
        source.windows().put(window, new Version(shared.share(view.publisher(), window, contents)));
      }
    }
  }

  /** The first view that has no contents for the main window yet but may still get some. */
  @Nullable ViewSpec firstMissing(BoundedWindow mainWindow, OperatorTime time) {
    for (int port = 0; port < byPort.size(); port++) {
      ViewSpec view = byPort.get(port).spec();
      BoundedWindow window = view.windowMapping().getSideInputWindow(mainWindow);
      if (!byPort.get(port).windows().containsKey(window)
          && time.broadcastWatermark(port) <= lastChanceToFire(view, window)) {
        return view;
      }
    }
    return null;
  }

  /** Returns the first view that lacks the main window and may have expired it already. */
  @Nullable ViewSpec firstReleased(BoundedWindow mainWindow, long watermark) {
    for (Source source : byPort) {
      ViewSpec view = source.spec();
      BoundedWindow window = view.windowMapping().getSideInputWindow(mainWindow);
      if (window.maxTimestamp().getMillis() < watermark - view.retentionMillis()
          && !(window instanceof GlobalWindow)
          && !source.windows().containsKey(window)) {
        return view;
      }
    }
    return null;
  }

  private static long lastChanceToFire(ViewSpec view, BoundedWindow window) {
    Instant guaranteed =
        view.type().windowing().getTrigger().getWatermarkThatGuaranteesFiring(window);
    return Math.min(
        guaranteed.getMillis(), view.type().expiryOf(window.maxTimestamp().getMillis()));
  }

  void follow(OperatorTime timeOfGate) {
    gateTime = timeOfGate;
  }

  /** The first view for which an element in the window would now wait at the gate. */
  public @Nullable ViewSpec firstAwaited(BoundedWindow mainWindow) {
    return gateTime == null ? null : firstMissing(mainWindow, gateTime);
  }

  /** The first view for which the gate would drop an element that it does not make wait. */
  public @Nullable ViewSpec firstExpired(BoundedWindow mainWindow) {
    return gateTime == null ? null : firstReleased(mainWindow, gateTime.outputWatermark());
  }

  /** In the order of their ports. */
  public List<ViewSpec> views() {
    return byPort.stream().map(Source::spec).toList();
  }

  /** The elements from which the view is made for the main window. */
  public List<Object> elementsOf(ViewSpec view, BoundedWindow mainWindow) {
    Version version =
        requireNonNull(byTag.get(view.tag()))
            .windows()
            .get(view.windowMapping().getSideInputWindow(mainWindow));
    return version == null ? List.of() : version.contents.elements();
  }

  /** Reads the view as an element in the main window sees it. */
  public <T> @Nullable T forMainWindow(PCollectionView<T> view, BoundedWindow mainWindow) {
    Source source = sourceOf(view);
    return read(source, source.spec().windowMapping().getSideInputWindow(mainWindow));
  }

  /** Reads a view by its tag, in one of its own windows. */
  public @Nullable Object inWindow(String tag, BoundedWindow window) {
    return read(requireNonNull(byTag.get(tag), tag), window);
  }

  /** Returns a number that changes with the view in any window, and is equal for equal contents. */
  public long versionOf(String tag) {
    long combined = ViewContents.NO_VERSION;
    for (Version version : requireNonNull(byTag.get(tag), tag).windows().values()) {
      combined ^= version.contents.version();
    }
    return combined;
  }

  @Override
  public <T> @Nullable T get(PCollectionView<T> view, BoundedWindow window) {
    return read(sourceOf(view), window);
  }

  @Override
  public <T> boolean contains(PCollectionView<T> view) {
    return byTag.containsKey(view.getTagInternal().getId());
  }

  @Override
  public boolean isEmpty() {
    return byPort.isEmpty();
  }

  private Source sourceOf(PCollectionView<?> view) {
    Source source = byTag.get(view.getTagInternal().getId());
    if (source == null) {
      throw new IllegalArgumentException(
          "The DoFn is calling sideInput() with unknown view "
              + view.getTagInternal()
              + ". Pass that view to withSideInputs.");
    }
    return source;
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The view's tag fixes its type.
  private static <T> @Nullable T read(Source source, BoundedWindow window) {
    ViewSpec view = source.spec();
    Version version = source.windows().get(window);
    if (version != null) {
      return (T) version.read(view.viewFn());
    }
    ByteSource nothing = new ByteSource(new byte[0]);
    return (T)
        new ViewContents(ViewContents.NO_VERSION, view.type().coder(), nothing).as(view.viewFn());
  }
}
