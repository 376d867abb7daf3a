package dev.reprise.recovery;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;

/** A folder whose user stands still before one of its calls, while something else happens. */
final class Interrupted {
  interface Meanwhile {
    void happen() throws IOException;
  }

  final Folder folder;
  private int callsLeft = -1;
  private Meanwhile meanwhile;

  Interrupted(Folder real) {
    folder =
        (Folder)
            Proxy.newProxyInstance(
                Folder.class.getClassLoader(),
                new Class<?>[] {Folder.class},
                (proxy, method, arguments) -> {
                  if (callsLeft >= 0 && callsLeft-- == 0) {
                    meanwhile.happen();
                  }
                  try {
                    return method.isDefault()
                        ? InvocationHandler.invokeDefault(proxy, method, arguments)
                        : method.invoke(real, arguments);
                  } catch (InvocationTargetException e) {
                    throw e.getCause();
                  }
                });
  }

  void after(int calls, Meanwhile meanwhile) {
    this.callsLeft = calls;
    this.meanwhile = meanwhile;
  }

  boolean hasHappened() {
    return callsLeft < 0;
  }
}
