import java.lang.management.ManagementFactory;
import java.util.TreeMap;

/**
 * java Warming [CPU_SECONDS] [stubborn]: prints "op" for each operation. A stubborn one never ends
 * its shutdown, so it has to be killed.
 */
public class Warming {
    static long checksum(int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) sum = (sum * 31 + i) % 1000003;
        return sum;
    }

    static int index(int count) {
        TreeMap<String, Integer> words = new TreeMap<>();
        for (int i = 0; i < count; i++) words.merge("w" + i % 97, 1, Integer::sum);
        return words.size();
    }

    public static void main(String[] arguments) {
        double seconds = arguments.length > 0 ? Double.parseDouble(arguments[0]) : 2;
        if (arguments.length > 1)
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                while (true) java.util.concurrent.locks.LockSupport.park();
            }));
        long total = 0;
        while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < seconds * 1e9) {
            total += checksum(500000) + index(2000);
            System.out.println("op");
        }
        System.out.println("total=" + total);
    }
}
