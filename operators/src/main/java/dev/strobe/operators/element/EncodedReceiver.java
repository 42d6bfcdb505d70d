package dev.strobe.operators.element;

/** An operator that can sometimes use an element from an exchange without its being decoded. */
public interface EncodedReceiver {
  /**
   * Offers one element, as {@link ElementCodec} wrote it.
   *
   * @return false if it must come decoded instead
   */
  boolean offerEncoded(ElementCodec.Header header, byte[] bytes, int from, int to);
}
