import java.io.FileInputStream;
import java.io.InputStream;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.security.KeyStore;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.Security;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509KeyManager;

/**
 * Fetches a page from localhost with a client certificate whose key is in a PKCS#11 token. It opens
 * the token as Greengrass does: by slot number, through SunPKCS11's key store.
 *
 * <p>Usage: java Client MODULE SLOT PIN LABEL CA_FILE 1.2|1.3 PORT
 */
public final class Client {
    private Client() {}

    public static void main(String[] arguments) throws Exception {
        String configuration = "--name=token\nlibrary=" + arguments[0] + "\nslot=" + arguments[1];
        Provider provider = Security.getProvider("SunPKCS11").configure(configuration);
        Security.addProvider(provider);
        KeyStore token = KeyStore.getInstance("PKCS11", provider);
        token.load(null, arguments[2].toCharArray());
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(token, null);
        KeyManager key = new OneKey((X509KeyManager) keys.getKeyManagers()[0], arguments[3]);

        SSLContext context = SSLContext.getInstance("TLS");
        context.init(new KeyManager[] {key}, trusting(arguments[4]), null);
        int port = Integer.parseInt(arguments[6]);
        try (SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket("localhost", port)) {
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setProtocols(new String[] {"TLSv" + arguments[5]});
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
            socket.getOutputStream().write("GET / HTTP/1.0\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
            socket.getInputStream().transferTo(System.out);
        }
    }

    private static TrustManager[] trusting(String file) throws Exception {
        KeyStore authorities = KeyStore.getInstance("PKCS12");
        authorities.load(null, null);
        try (InputStream pem = new FileInputStream(file)) {
            authorities.setCertificateEntry("ca", CertificateFactory.getInstance("X.509").generateCertificate(pem));
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(authorities);
        return trust.getTrustManagers();
    }

    /** Java would otherwise pick any of the token's keys that suits the server. */
    private record OneKey(X509KeyManager all, String label) implements X509KeyManager {
        @Override
        public String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
            return label;
        }

        @Override
        public String[] getClientAliases(String type, Principal[] issuers) {
            return new String[] {label};
        }

        @Override
        public String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
            return null;
        }

        @Override
        public String[] getServerAliases(String type, Principal[] issuers) {
            return null;
        }

        @Override
        public X509Certificate[] getCertificateChain(String alias) {
            return all.getCertificateChain(alias);
        }

        @Override
        public PrivateKey getPrivateKey(String alias) {
            return all.getPrivateKey(alias);
        }
    }
}
