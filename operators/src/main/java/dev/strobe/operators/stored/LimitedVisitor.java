package dev.strobe.operators.stored;

import dev.strobe.operators.layout.StateItem;

/** A visitor that ends a scan after a given number of calls, even within a collection. */
public final class LimitedVisitor implements StateScanner.Visitor {
  /** Unwinds the scan. */
  public static final class LimitReached extends RuntimeException {
    public LimitReached() {
      super(null, null, false, false);
    }
  }

  private final StateScanner.Visitor visitor;
  private int left;

  LimitedVisitor(StateScanner.Visitor visitor, int calls) {
    this.visitor = visitor;
    this.left = calls;
  }

  void count() {
    if (left-- <= 0) {
      throw new LimitReached();
    }
  }

  @Override
  public boolean wantsField(String field) {
    count();
    return visitor.wantsField(field);
  }

  @Override
  public void item(byte[] key, byte[] window, String field, StateItem item) {
    count();
    visitor.item(key, window, field, item);
  }

  @Override
  public void timer(byte[] key, byte[] window, DeclaredTimer timer) {
    count();
    visitor.timer(key, window, timer);
  }

  @Override
  public void unkeyed(String field, byte[] value) {
    count();
    visitor.unkeyed(field, value);
  }
}
