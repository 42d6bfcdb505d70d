package dev.strobe.execution.operator;

/** Stands for an exception that user code has thrown in another language. */
public interface ForeignException {
  /** The name of that exception's type. It is never text of a record. */
  String typeName();

  /** The name of a failure's type, as the author of the code that threw it knows it. */
  static String typeNameOf(Throwable failure) {
    return failure instanceof ForeignException foreign
        ? foreign.typeName()
        : failure.getClass().getName();
  }
}
