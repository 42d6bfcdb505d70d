/**
 * Internal. Runs the fraud pipeline as a command, with a broker and payments of its own if need be.
 */
@NullMarked
package dev.strobe.examples.fraud.demo;

import org.jspecify.annotations.NullMarked;
