package dev.strobe.operators.stored;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.ElementCodec;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.state.ElementBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.jspecify.annotations.Nullable;

/** Reads and converts the values in stored {@link ElementBuffer}s, residuals and side inputs. */
final class ElementRecords {
  private final Layout.Kind kind;
  private final ElementCodec<byte[]> elements;

  ElementRecords(Layout layout) {
    this.kind = layout.kind();
    this.elements = new ElementCodec<>(ByteArrayCoder.of(), layout.windowCoder());
  }

  /** Returns the record's bytes with each value converted by the function. */
  byte[] convert(byte[] record, UnaryOperator<byte[]> conversion) {
    ByteSource in = new ByteSource(record);
    ByteSink out = new ByteSink(record.length);
    switch (kind) {
      case WAITING -> {
        out.writeLong(in.readLong());
        while (in.hasMore()) {
          elements.copy(in, conversion, out);
        }
      }
      case VIEW -> {
        out.writeSized(in.readSized());
        out.writeLong(in.readLong());
        in.readLength();
        int start = out.beginSized();
        while (in.hasMore()) {
          out.writeSized(conversion.apply(in.readSized()));
        }
        out.endSized(start);
      }
      default -> {
        // A residual, or an element that waits to be sorted. Whatever follows it stays as it is.
        elements.copy(in, conversion, out);
        out.write(record, in.position(), in.available());
      }
    }
    return out.toByteArray();
  }

  /** Returns the record without the unwanted values, or null if nothing of it is needed then. */
  byte @Nullable [] without(byte[] record, Predicate<byte[]> unwanted) {
    ByteSource in = new ByteSource(record);
    ByteSink out = new ByteSink(record.length);
    switch (kind) {
      case WAITING -> {
        out.writeLong(in.readLong());
        while (in.hasMore()) {
          copyUnless(unwanted, in, out);
        }
        return out.size() == Long.BYTES ? null : out.toByteArray();
      }
      case VIEW -> {
        out.writeSized(in.readSized());
        out.writeLong(in.readLong());
        in.readLength();
        int start = out.beginSized();
        while (in.hasMore()) {
          byte[] value = in.readSized();
          if (!unwanted.test(value)) {
            out.writeSized(value);
          }
        }
        out.endSized(start);
        return out.toByteArray();
      }
      default -> {
        copyUnless(unwanted, in, out);
        return out.size() == 0 ? null : record;
      }
    }
  }

  private void copyUnless(Predicate<byte[]> unwanted, ByteSource in, ByteSink out) {
    ByteSink element = new ByteSink();
    AtomicBoolean dropped = new AtomicBoolean();
    elements.copy(
        in,
        value -> {
          dropped.set(unwanted.test(value));
          return value;
        },
        element);
    if (!dropped.get()) {
      out.write(element.array(), 0, element.size());
    }
  }

  void forEach(byte[] record, Consumer<byte[]> action) {
    byte[] unused =
        convert(
            record,
            value -> {
              action.accept(value);
              return value;
            });
  }
}
