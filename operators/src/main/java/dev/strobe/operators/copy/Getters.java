package dev.strobe.operators.copy;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/**
 * A bean's getters, which could throw or compute anything. Calling them is far cheaper than
 * encoding the bean.
 *
 * @param test null if some getter has no field
 */
record Getters(@Nullable MethodHandle test) {
  private static final ClassValue<Getters> KNOWN =
      new ClassValue<>() {
        @Override
        protected Getters computeValue(Class<?> type) {
          try {
            PlainClass plain = PlainClass.of(type);
            return new Getters(plain == null ? null : testOf(plain));
          } catch (ReflectiveOperationException | LinkageError unfit) {
            return new Getters(null);
          }
        }
      };

  static Getters of(PlainClass plain) {
    return KNOWN.get(plain.type());
  }

  /** Whether each getter returns a primitive, or the very object that its field holds. */
  boolean returnFields(Object bean) {
    try {
      return test != null && (boolean) test.invokeExact(bean);
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      return false;
    }
  }

  private static @Nullable MethodHandle testOf(PlainClass plain)
      throws ReflectiveOperationException {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    MethodHandle same =
        lookup.findStatic(
            Getters.class, "isSame", methodType(boolean.class, Object.class, Object.class));
    MethodHandle all = always(true);
    for (Method method : plain.type().getMethods()) {
      String property = method.getName().replaceFirst("^(get|is)", "");
      if (property.equals(method.getName())
          || method.getParameterCount() > 0
          || method.getDeclaringClass() == Object.class
          || Modifier.isStatic(method.getModifiers())) {
        continue;
      }
      Field field =
          plain.fields().stream()
              .filter(each -> each.getName().equalsIgnoreCase(property))
              .findAny()
              .orElse(null);
      if (field == null || !method.trySetAccessible()) {
        return null;
      }
      MethodHandle getter = lookup.unreflect(method);
      if (method.getReturnType().isPrimitive()) {
        all = MethodHandles.foldArguments(all, getter.asType(methodType(void.class, Object.class)));
      } else {
        MethodHandle agrees =
            MethodHandles.foldArguments(
                MethodHandles.filterArguments(same, 1, ofObjects(lookup.unreflectGetter(field))),
                ofObjects(getter));
        all = MethodHandles.guardWithTest(agrees, all, always(false));
      }
    }
    return all;
  }

  private static MethodHandle ofObjects(MethodHandle getter) {
    return getter.asType(methodType(Object.class, Object.class));
  }

  private static MethodHandle always(boolean result) {
    return MethodHandles.dropArguments(
        MethodHandles.constant(boolean.class, result), 0, Object.class);
  }

  static boolean isSame(@Nullable Object returned, @Nullable Object held) {
    return returned == held;
  }
}
