/**
 * Internal. The entry point of {@code bin/strobe example}. Each example has a package below this
 * one.
 */
@NullMarked
package dev.strobe.examples;

import org.jspecify.annotations.NullMarked;
