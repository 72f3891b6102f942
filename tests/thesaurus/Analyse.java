import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.util.*;

/** Takes a folder, a Solr analyser as "class=… key=value;class=…", and queries. Prints each query's tokens. */
public class Analyse {
    static String shortName(String solrClass) {
        return solrClass.replaceAll("^solr\\.|(Tokenizer|Filter)Factory$", "");
    }

    public static void main(String[] arguments) throws Exception {
        // Solr's own loader is what knows the prefix "solr.", so this one stands in for it.
        CustomAnalyzer.Builder builder = CustomAnalyzer.builder(new ResourceLoader() {
            public InputStream openResource(String name) throws IOException {
                return Files.newInputStream(Path.of(arguments[0], name));
            }

            public <T> Class<? extends T> findClass(String name, Class<T> type) {
                if (!name.startsWith("solr.")) return new ClasspathResourceLoader(Analyzer.class).findClass(name, type);
                return TokenizerFactory.lookupClass(shortName(name)).asSubclass(type);
            }

            public <T> T newInstance(String name, Class<T> type) {
                throw new UnsupportedOperationException(name);
            }
        });
        for (String step : arguments[1].split(";")) {
            Map<String, String> options = new HashMap<>();
            for (String option : step.split(" ")) options.put(option.split("=")[0], option.split("=")[1]);
            String name = options.remove("class");
            if (name.endsWith("TokenizerFactory")) builder.withTokenizer(shortName(name), options);
            else builder.addTokenFilter(shortName(name), options);
        }
        Analyzer analyser = builder.build();
        for (String query : Arrays.copyOfRange(arguments, 2, arguments.length)) {
            try (TokenStream stream = analyser.tokenStream("", query)) {
                CharTermAttribute term = stream.addAttribute(CharTermAttribute.class);
                List<String> tokens = new ArrayList<>();
                stream.reset();
                while (stream.incrementToken()) tokens.add(term.toString());
                stream.end();
                System.out.print(String.join("\t", tokens) + "\n");
            }
        }
    }
}
