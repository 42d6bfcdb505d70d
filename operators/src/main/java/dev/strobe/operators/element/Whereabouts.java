package dev.strobe.operators.element;

import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.StepException;
import dev.strobe.execution.operator.Timestamps;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.function.Supplier;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/**
 * Says which key and window a step was at when user code other than a DoFn threw, such as a
 * CombineFn, a WindowFn or a coder. The texts go to logs, so they hold no key and no value. Nor do
 * they hold the key group, a hash that anyone can compute to test guesses of the key.
 */
public final class Whereabouts {
  private static final String HMAC = "HmacSHA256";

  /** Drawn at the first failure, and never stored or sent. */
  private static final class Secret {
    static final SecretKeySpec KEY = draw();

    private static SecretKeySpec draw() {
      byte[] bytes = new byte[32];
      new SecureRandom().nextBytes(bytes);
      return new SecretKeySpec(bytes, HMAC);
    }
  }

  private Whereabouts() {}

  /** Fails the task, and returns an exception to throw. A failure downstream stays as it is. */
  public static RuntimeException fail(
      OperatorContext context, Throwable cause, Supplier<String> where) {
    RuntimeException failure = context.fail(cause);
    if (failure instanceof StepException step
        && cause.equals(step.getCause())
        && cause instanceof Exception) {
      try {
        step.locate(where.get());
      } catch (RuntimeException e) {
        // The coder that has failed may be the key's.
        cause.addSuppressed(
            new IllegalStateException("The key cannot be named, since its coder throws"));
      }
    }
    return failure;
  }

  /** Stands for an encoded key in this process's logs. Guessing keys does not reveal which. */
  public static String digestOf(byte[] key) {
    try {
      Mac mac = Mac.getInstance(HMAC);
      mac.init(Secret.KEY);
      return HexFormat.of().formatHex(mac.doFinal(key), 0, 4);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JVM has " + HMAC, e);
    }
  }

  public static String of(Element<?> element) {
    return "an element" + at(element.getTimestamp().getMillis(), element.getWindows());
  }

  public static <K> String of(Element<? extends KV<K, ?>> element, Coder<K> keyCoder) {
    byte[] key = Codec.of(keyCoder).toBytes(element.getValue().getKey());
    return "an element of "
        + of(key, null)
        + at(element.getTimestamp().getMillis(), element.getWindows());
  }

  /** Names the record that the cursor is at. */
  public static String of(KeyedRecords record) {
    byte[] key = Arrays.copyOfRange(record.array(), record.keyFrom(), record.keyTo());
    return "an element of " + of(key, null) + at(record.timestamp(), record.windows());
  }

  public static String of(byte[] key, @Nullable BoundedWindow window) {
    return "the key #%s%s".formatted(digestOf(key), window == null ? "" : in(window));
  }

  private static String at(long timestamp, Collection<? extends BoundedWindow> windows) {
    return " with the timestamp "
        + Timestamps.describe(timestamp)
        + in(Element.firstOf(windows))
        + (windows.size() > 1 ? " and %d more".formatted(windows.size() - 1) : "");
  }

  private static String in(BoundedWindow window) {
    return window instanceof GlobalWindow ? ", in the global window" : ", in the window " + window;
  }
}
