using System;
using System.Collections.Generic;
using System.Linq;
using System.Xml;

namespace Shop
{
    [Serializable]
    public class Account
    {
        private readonly List<decimal> entries = new List<decimal>();

        public void Book(decimal amount) { entries.Add(amount); }

        public XmlDocument Receipt(string id)
        {
            var receipt = new XmlDocument();
            receipt.LoadXml("<Receipt>" + id + " owes " + entries.Sum() + "</Receipt>");
            return receipt;
        }
    }
}
