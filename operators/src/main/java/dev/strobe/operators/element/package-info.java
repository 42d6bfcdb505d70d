/**
 * Elements, their encodings, and the operators at both ends of an exchange. Internal: not part of
 * the public API.
 */
@NullMarked
package dev.strobe.operators.element;

import org.jspecify.annotations.NullMarked;
