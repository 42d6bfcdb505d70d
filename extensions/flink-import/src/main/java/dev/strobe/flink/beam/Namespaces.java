package dev.strobe.flink.beam;

import dev.strobe.flink.format.SavepointException;
import dev.strobe.operators.element.Codec;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.apache.beam.sdk.util.CoderUtils;
import org.jspecify.annotations.Nullable;

/** Finds the windows that the texts of Beam's namespaces name. One thread uses it. */
public final class Namespaces {
  /** The namespace of state that belongs to no window. It is not the global window's. */
  public static final String GLOBAL = "/";

  public static final int NO_TRIGGER = -1;

  private static final int MAX_CACHED = 4096;

  private final WindowFn<?, ?> windowFn;
  private final Coder<BoundedWindow> coder;
  private final Codec<BoundedWindow> codec;
  private final Map<String, Namespace> cache = new HashMap<>();

  /**
   * A window, or one trigger in it.
   *
   * @param encodedWindow in the nested context, as Strobe stores it
   * @param trigger the trigger's index, or {@link #NO_TRIGGER}
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Namespace(BoundedWindow window, byte[] encodedWindow, int trigger) {}

  @SuppressWarnings("unchecked") // It encodes only the windows that it has decoded.
  public Namespaces(WindowFn<?, ?> windowFn) {
    this.windowFn = windowFn;
    this.coder = (Coder<BoundedWindow>) windowFn.windowCoder();
    this.codec = Codec.of(coder);
  }

  /**
   * Parses {@code /WINDOW/} or {@code /WINDOW/TRIGGER/}.
   *
   * @throws SavepointException if the WindowFn cannot have made the window
   */
  public Namespace parse(String text) {
    Namespace namespace = cache.get(text);
    if (namespace == null) {
      if (cache.size() == MAX_CACHED) {
        cache.clear();
      }
      namespace = decode(text);
      cache.put(text, namespace);
    }
    return namespace;
  }

  public BoundedWindow window(String text) {
    return parse(text).window();
  }

  /** The part of a trigger's or a window's namespace that names the window. */
  public static String windowPart(String text) {
    return text.substring(0, text.indexOf('/', 1) + 1);
  }

  private Namespace decode(String text) {
    Namespace namespace;
    try {
      int end = text.indexOf('/', 1);
      if (!text.startsWith("/") || !text.endsWith("/") || end < 0) {
        throw new IOException("it names no window");
      }
      // Namespaces hold the outer encoding.
      byte[] saved = Base64.getUrlDecoder().decode(text.substring(1, end));
      BoundedWindow window = CoderUtils.decodeFromByteArray(coder, saved);
      if (!Arrays.equals(saved, CoderUtils.encodeToByteArray(coder, window))) {
        throw new IOException("its window encodes to other bytes");
      }
      int trigger =
          end == text.length() - 1
              ? NO_TRIGGER
              : Integer.parseUnsignedInt(text, end + 1, text.length() - 1, Character.MAX_RADIX);
      namespace = new Namespace(window, codec.toBytes(window), trigger);
    } catch (IOException | RuntimeException e) {
      throw foreign("the namespace \"%s\" (%s)".formatted(text, e.getMessage()), e);
    }
    if (!PossibleWindows.includes(windowFn, namespace.window())) {
      throw foreign("the window " + namespace.window(), null);
    }
    return namespace;
  }

  private SavepointException foreign(String what, @Nullable Exception cause) {
    return new SavepointException(
        ("The savepoint has state in %s, which this job's %s cannot have made."
                + " Use the windows that the job had on Flink, or drop the state with --dropState.")
            .formatted(what, windowFn.getClass().getSimpleName()),
        cause);
  }
}
