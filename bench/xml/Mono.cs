// XslCompiledTransform, for comparison.
//   Mono.exe time <rounds> <milliseconds a round> <stylesheet> <input>...   prints the microseconds that each input takes
//   Mono.exe run (<stylesheet> <input> <output>)...                         writes each output, unless the case fails
using System;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Xml;
using System.Xml.XPath;
using System.Xml.Xsl;

static class Peer
{
    static readonly XmlReaderSettings Reading = new XmlReaderSettings { DtdProcessing = DtdProcessing.Parse, XmlResolver = null };

    static void Main(string[] args)
    {
        CultureInfo.CurrentCulture = new CultureInfo("en-US");
        if (args[0] == "time") Time(int.Parse(args[1]), int.Parse(args[2]), Load(args[3]), args);
        else for (int i = 1; i < args.Length; i += 3) Run(args[i], args[i + 1], args[i + 2]);
    }

    static XslCompiledTransform Load(string path)
    {
        var transform = new XslCompiledTransform();
        transform.Load(XmlReader.Create(path, Reading), XsltSettings.TrustedXslt, new FilesOnly());
        return transform;
    }

    static void Run(string stylesheet, string input, string output)
    {
        try
        {
            var transform = Load(stylesheet);
            var result = new MemoryStream();
            using (var writer = XmlWriter.Create(result, transform.OutputSettings))
                transform.Transform(XmlReader.Create(input, Reading), null, writer, new FilesOnly());
            File.WriteAllBytes(output, result.ToArray());
        }
        catch (Exception error)
        {
            Console.Error.WriteLine(stylesheet + ": " + error.Message);
        }
    }

    static void Time(int rounds, int roundMs, XslCompiledTransform transform, string[] args)
    {
        for (int i = 4; i < args.Length; i++)
        {
            var input = File.ReadAllBytes(args[i]);
            var result = new MemoryStream();
            var best = double.MaxValue;
            for (int round = 0; round <= rounds; round++)
            {
                var watch = Stopwatch.StartNew();
                int count = 0;
                for (; watch.ElapsedMilliseconds < roundMs; count++)
                    transform.Transform(new XPathDocument(new MemoryStream(input)), null, result = new MemoryStream());
                if (round > 0) best = Math.Min(best, 1000 * watch.Elapsed.TotalMilliseconds / count);
            }
            File.WriteAllBytes(args[i] + ".out", result.ToArray());
            Console.WriteLine(best);
        }
    }

    class FilesOnly : XmlUrlResolver
    {
        public override object GetEntity(Uri uri, string role, Type type)
        {
            if (!uri.IsFile) throw new IOException("Only files are read: " + uri);
            return base.GetEntity(uri, role, type);
        }
    }
}
