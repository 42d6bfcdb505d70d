package dev.strobe.operators.layout;

import java.util.Set;
import java.util.regex.Pattern;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.utility.OpenedClassReader;

/**
 * Finds the fields to which a constructor always gives a random value or the time, as in {@code
 * long id = random.nextLong()}. The value alone could not be told from a setting.
 */
final class PerRunAssignments extends MethodVisitor {
  private static final Pattern CALLS =
      Pattern.compile(
          String.join(
              "|",
              ".*Random\\w*\\.(next|random|insecure|secure).*",
              "java/util/UUID\\.randomUUID.*",
              "java/lang/Math\\.random.*",
              "java/lang/System\\.(currentTimeMillis|nanoTime|identityHashCode).*",
              "java/lang/ProcessHandle\\.current.*",
              "java/util/concurrent/atomic/\\w+\\.(getAndIncrement|incrementAndGet).*",
              "(java|org/joda)/time/\\w+\\.now.*",
              "(java/util/Date|org/joda/time/(Instant|DateTime))\\.<init>\\(\\)V"));

  private final Set<String> fields;
  private boolean called;
  private boolean conditional;

  PerRunAssignments(Set<String> fields) {
    super(OpenedClassReader.ASM_API);
    this.fields = fields;
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    called |= CALLS.matcher(owner + "." + name + descriptor).matches();
    if (descriptor.endsWith(")V") && !name.equals("<init>")) {
      endStatement();
    }
  }

  @Override
  public void visitJumpInsn(int opcode, Label target) {
    // The field may hold a setting, with the clock only as its default.
    conditional = true;
  }

  @Override
  public void visitVarInsn(int opcode, int variable) {
    if (opcode >= Opcodes.ISTORE && opcode <= Opcodes.ASTORE) {
      endStatement();
    }
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    if (opcode == Opcodes.PUTFIELD) {
      if (called && !conditional) {
        fields.add(name);
      }
      endStatement();
    }
  }

  private void endStatement() {
    called = false;
    conditional = false;
  }
}
