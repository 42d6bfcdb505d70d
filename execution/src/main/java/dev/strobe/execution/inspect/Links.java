package dev.strobe.execution.inspect;

import dev.strobe.execution.operator.Receiver;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import org.jspecify.annotations.Nullable;

/**
 * Makes {@link Link}s, with a copy of that class for each class of consumer. The JIT compiler keeps
 * its type profiles by class. With one class for all, a link's call would be megamorphic, and no
 * step could be inlined into the one before it.
 */
final class Links {
  private static final ClassValue<Constructor<?>> BY_CONSUMER =
      new ClassValue<>() {
        @Override
        protected Constructor<?> computeValue(Class<?> consumer) {
          return copyOfLink().getDeclaredConstructors()[0];
        }
      };

  private Links() {}

  @SuppressWarnings("unchecked") // It is a copy of Link<T>.
  static <T> Receiver<T> create(
      Activity activity,
      int step,
      Receiver<T> next,
      Receiver<T> whileInspected,
      @Nullable KeySampler keys) {
    try {
      return (Receiver<T>)
          BY_CONSUMER.get(next.getClass()).newInstance(activity, step, next, whileInspected, keys);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot link two steps", e);
    }
  }

  /** Returns the slower original if its class loader gives out no bytes. */
  private static Class<?> copyOfLink() {
    try (InputStream in = Link.class.getResourceAsStream("Link.class")) {
      return in == null
          ? Link.class
          : MethodHandles.lookup().defineHiddenClass(in.readAllBytes(), true).lookupClass();
    } catch (IOException | IllegalAccessException e) {
      return Link.class;
    }
  }
}
