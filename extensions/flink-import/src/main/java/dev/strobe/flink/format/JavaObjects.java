package dev.strobe.flink.format;

import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;

/** Passes over a Java-serialized object that has no length before it. No class of it is loaded. */
final class JavaObjects extends ObjectInputStream {
  private static final int MAX_DEPTH = 200;

  private JavaObjects(Input in) throws IOException {
    super(in);
    setObjectInputFilter(
        next ->
            next.depth() > MAX_DEPTH || next.arrayLength() > Math.min(in.remaining(), 1 << 20)
                ? ObjectInputFilter.Status.REJECTED
                : ObjectInputFilter.Status.ALLOWED);
  }

  @SuppressWarnings("BanSerializableRead") // It resolves no class but arrays of primitives.
  static void skip(Input in) {
    try {
      Object unused = new JavaObjects(in).readObject();
    } catch (ClassNotFoundException expected) {
      // Java reports this only once it has read the whole object.
    } catch (SavepointException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw in.section().damaged("a serialized object is malformed");
    }
  }

  /** The size of an array's elements follows only from its class. */
  @Override
  protected Class<?> resolveClass(ObjectStreamClass type) throws ClassNotFoundException {
    if (type.getName().matches("\\[[ZBCSIJFD]")) {
      return Class.forName(type.getName());
    }
    throw new ClassNotFoundException(type.getName());
  }

  @Override
  protected Class<?> resolveProxyClass(String[] interfaces) throws ClassNotFoundException {
    throw new ClassNotFoundException();
  }
}
