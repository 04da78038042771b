package parfile

import (
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

const (
	plain    = "[1 20 300] 1>20 300>1"
	weighted = "[1 20 300] 1>20:0.5 300>1:-2"
	named    = "[Anna Bo Cy] Anna>Bo Bo>Cy"
	unclear  = "it is not clear which columns are the ends of an edge: "
)

var edgeLists = [][2]string{
	{"300 1\n1 20\n", plain},
	{"\ufeff# title\r\n1\t20\r\n\r\n  300  1", plain},
	{"% title\r1,20\r300;1 # a remark\r", plain},
	{"Links of 2024, all 2 of them\n\nsource,target\n1, 20,\n,,\n\"300\",\"1\"\n", plain},
	{"2024 collaboration network\n1 20\n300 1\n", plain},
	{"Edges from A to B\n1 20\n300 1\n", plain},
	{"u v\n1.0 2.000000000000000000e+01\n+300 01\n", plain},
	{"1 20 {}\n300 1 {}\n", plain},
	{",a,b\n0,1,20\n1,300,1\n", plain},
	{"Label,To,From\n\"a, \"\"b\"\"\",20,1\nc d,1,300\n", plain},
	{"From Node\tTo Node\tNote\n1\t20\tan old friend\n300\t1\t\n", plain},
	{"1 20 .5\n300 1 -2\n", weighted},
	{"1 20 .5 1700000000\n300 1 -2 1700000001\n", weighted},
	{"sep=;\nvon;nach;Gewicht\n1;20;0,5\n300;1;\u22122\n", weighted},
	{"1 20 {'weight': 0.5}\n300 1 {'weight': -2}\n", weighted},
	{"Source,Target,Type,Id,Label,Weight\n1,20,Directed,0,,0.5\n300,1,Directed,1,,-2\n", weighted},
	{"\tweight\tsrc\tdst\n0\t0.5\t1\t20\n1\t-2\t300\t1\n", weighted},
	{"7 7 3\n7 0 9\n18446744073709551615 7 1\n7 0 2\n", "[0 7 18446744073709551615] 7>0:9 7>0:2 7>7:3 18446744073709551615>7"},

	// Names decide, the more specific before the less.
	{"row,col,data\n1,20,.5\n300,1,-2\n", weighted},
	{"# weight,source,target\n.5,1,20\n-2,300,1\n", weighted},
	{"# Links\n% Columns: time u v\n# Thanks\n5 1 20\n6 300 1\n", plain},
	{"\"# target,source\"\n20,1\n1,300\n", plain},
	{"target source\n20,1\n1,300\n", plain},
	{"# time series data\n1 20 .5\n300 1 -2\n", weighted},
	{"timestamp,sender,recipient\n18,1,20\n37,300,1\n", plain},
	{"tx_id,from_account,to_account,amount\n9001,1,20,.5\n9002,300,1,-2\n", weighted},
	{"node1,node2,target\n1,20,1\n300,1,0\n", plain},
	{"node1,node2,start,end\n1,20,100,160\n300,1,120,180\n", plain},
	{"name,start,end\nHigh St,1,20\nLow St,300,1\n", plain},
	{"from_date,to_date,FromNodeId,ToNodeId\n2019,2020,1,20\n2019,2021,300,1\n", plain},
	{"src_ip,dst_ip,src_port,dst_port\n1,20,80,80\n300,1,80,80\n", "[1 20 300] 1>20:80 300>1:80"},
	{"source,target,length,weight\n1,20,120,.5\n300,1,80,-2\n", weighted},
	{"src,dst,timestamp,rating\n1,20,1082040961,.5\n300,1,1082155839,-2\n", weighted},
	{"user_id,item_id,when\n1,20,1082040961\n300,1,1082155839\n", plain},
	{"target,other\n20,1\n1,300\n", plain},
	{"id,parent_id\n1,20\n300,1\n", plain},
	{"id,a,b\n7,1,20\n9,300,1\n", plain},
	{"My graph\nsource target\n1 20\n300 1\n", plain},
	{"Person.id|Person.id|creationDate\n1|20|2010-03-13T07:37:21\n300|1|2010-09-20T09:42:43\n", plain},
	{"src_port,dst_port,note\n1,20\n300,1,x\n", plain},
	{"# source -> target\n1 20 .5\n300 1 -2\n", weighted},
	{"# edge u v\n1 20 .5\n300 1 -2\n", weighted},
	{"# from a to b\n1 20 .5 7\n300 1 -2 7\n", weighted},
	{"s,t,cap\n1,20,.5\n300,1,-2\n", weighted},
	{"student,class,grade\n1,20,.5\n300,1,-2\n", weighted},
	{"key,value\n1,20\n300,1\n", plain},
	{"id,user,friend\n1,1,20\n2,300,1\n", plain},
	{"user,item,0\n1,20,.5\n300,1,-2\n", weighted},
	{"source,target,extra\n1,20\n300,1\n", plain},
	{"source,target,pvalue,combined_score\n1,20,0,.5\n300,1,0,-2\n", weighted},
	{"source,target,travel_time\n1,20,.5\n300,1,-2\n", weighted},
	{"a    b\n---  ---\n1    20\n300  1\n", plain},

	// Row labels.
	{"#,user,friend\n1,1,20\n2,300,1\n", plain},
	{"X,user,friend\n1,1,20\n2,300,1\n", plain},
	{",who,whom\n0,Anna,Bo\n1,Bo,Cy\n", named},
	{"\"V1\" \"V2\"\n\"1\" 1 20\n\"2\" 300 1\n", plain},
	{"\"\",\"foo\",\"bar\"\n\"1\",1,20\n\"2\",300,1\n", plain},
	{"Unnamed: 0,foo,bar\n0,1,20\n1,300,1\n", plain},
	{",0,1\n0,1,20\n1,300,1\n", plain},

	// Labels, dates, dicts and decimal commas.
	{"1 20 friend\n300 1 family\n", plain},
	{"1,20,2019-03-01 12:00\n300,1,2019-03-02 13:00\n", plain},
	{"source,target,route\n1,20,12\n300,1,12A\n", plain},
	{"source,target,route\n300,1,12A\n1,20,12\n", plain},
	{"source,target,weight\n1,20,\n300,1,\n", plain},
	{"source,target,label,weight\n1,20,Route #5,.5\n300,1,50 % off,-2 # a \"remark\n", weighted},
	{"1,20,{'weight': 0.5, 'a': 1}\n300,1,\"{'b': {'weight': 9}, 'weight': -2}\"\n", weighted},
	{"1 20 {'n': \"it's }\", 'weight': np.float64(0.5)}\n300 1 {'weight': -2, 'color': 'blue'}\n", weighted},
	{"1 20 {'capacity': 4}\n300 1 {}\n", plain},
	{"1 20 {}\n300 1 {'weight': 3}\n", "[1 20 300] 1>20 300>1:3"},
	{"from;to;weight\n1;20;1,125\n300;1;0,5\n", "[1 20 300] 1>20:1.125 300>1:0.5"},
	{"1 20 0,5\n300 1 -2,0\n", weighted},
	{"1\t\t20\n300\t\t1\n", plain},
	{"1\t20\t\t.5\n300\t1\t\t-2\n", weighted},

	// Line breaks inside quotes.
	{"source,target,note\n1,20,\"first\n3,4,second\"\n300,1,x\n", plain},
	{"source,target,note\r\n1,20,\"\r\n\r\n# \"\"\r\n5,6,\"\"a\r\n\"\r\n# \"\n300,1,5\" pipe\r\n", plain},

	// Vertices with names.
	{"Anna Bo\nBo Cy\n", named},
	{"V1,V2\nAnna,Bo\nBo,Cy\n", named},
	{"Person,Friend,Type\nAnna,Bo,old\nBo,Cy,new\n", named},
	{"who,whom,met\nAnna,Bo,2020-01-01\nBo,Cy,2021-01-01\n", named},
	{"source,target,0\nAnna,Bo,1\nBo,Cy,1\n", named},
	{"Source,Target\nAnna,Bo\nBo,Cy\n", named},
	{"Friends\nperson1;person2\n\"Anna\";\"Bo\"\n# a remark\n Bo ; Cy\n", named},
	{"who,whom,since\nAnna,Bo,1999\nBo,Cy,2001\n", named},
	{"# Friends of mine\nAnna Bo {}\nBo Cy {} # a remark\n", named},
	{"Source,Target,Weight\nAnna,Bo,3\nBo,Cy,4\n", "[Anna Bo Cy] Anna>Bo:3 Bo>Cy:4"},
	{"Anna Bo 0,5\nBo Cy 1,5\n", "[Anna Bo Cy] Anna>Bo:0.5 Bo>Cy:1.5"},
	{"N1 N2\nN2 N3\n4 5\n", "[4 5 N1 N2 N3] 4>5 N1>N2 N2>N3"},
	{"node1 node2\nnode2 node3\n", "[node1 node2 node3] node1>node2 node2>node3"},
	{"head tail\ntail end\n", "[end head tail] head>tail tail>end"},
	{"New York\tArea 51\nArea 51\t\"A \"\"B\"\"\r\nC\"\n", "[A \"B\"\nC Area 51 New York] Area 51>A \"B\"\nC New York>Area 51"},
	{"user,film,rating\n7,Up,4\n007,Up,5\n", "[007 7 Up] 007>Up:5 7>Up:4"},
	{"from,to\n\"#go\",#hpc\n", "[#go #hpc] #go>#hpc"},

	{"Jos\u00e9 Bo\nBo Jose\u0301\n", "[Bo José] Bo>José José>Bo"},

	// KONECT.
	{"% bip unweighted\n% 2 2 2\n1 2\n2 1\n", "[1 2 1' 2'] 1>2' 2>1' 1'>2 2'>1"},
	{"% bip\nAnna Bo\nBo Bo\n", "[Anna Bo Bo'] Anna>Bo' Bo>Bo' Bo'>Anna Bo'>Bo"},
	{"% sym positive\n1 2 5 1082040961\n2 2 3 1082040962\n", "[1 2] 1>2:5 2>1:5 2>2:3"},
	{"% asym unweighted\n% symmetric links are rare\n1 20\n300 1\n", plain},

	{"", "FILE: the file is empty"},
	{"sender,recipient\n", "FILE: the file has no edges"},
	{"# nothing\nfrom to\n", "FILE: the file has no edges"},
	{"1 20\r\n3 x\r\n4 5\r\n", `FILE: line 2: "x" is not an id, which is a whole number from 0 up; if the vertices have names, pass parfile.WithNames(true)`},
	{"3 x\n1 20\n", `FILE: line 1: "x" is not an id`},
	{"ann,bob,3\n4,5,1\n5,6,1\n", `FILE: line 1: "ann" is not an id`},
	{"about 3,4\n1,20\n", `FILE: line 1: "about 3" is not an id`},
	{"about 3\t4\n1\t20\n", `FILE: line 1: "about`},
	{"1 20\n#N/A 4\n", `FILE: line 2: "#N/A" is not an id`},
	{"from,to\na,b\n1,2\n", `FILE: line 2: "a" is not an id`},
	{"ann bob\nfoo bar\n1 2\n2 3\n3 4\n", `FILE: line 1: "ann bob" may be a title or a row`},
	{"Ann Lee Bo\nBo Cy\nCy Di\n", `FILE: line 1: "Ann Lee Bo" may be a title or a row`},
	{"1,2\nsource,target\n3,4\n", `FILE: line 1: "1,2" may be a title or a row`},
	{"BRCA1 BRCA2\nTP53 MDM2\n", `FILE: line 1: "BRCA1 BRCA2" may be a header or an edge`},
	{"from,to\na,b\nfrom,to\nb,c\n", "FILE: line 3: this repeats the header of line 1"},
	{"from,to\n#go,hpc\ngo,hpc\n", `FILE: line 2: "#go,hpc" may be a comment or a row`},
	{"#go hpc\ngo hpc\n", `FILE: line 1: "#go hpc" may be a comment or a row`},
	{"from,to\na,Apt # 5\n", `FILE: line 2: "a,Apt # 5" may end in a comment`},
	{"a,b;c\nd,e;f\n", `FILE: line 1: both ';' and ',' may separate`},
	{"source,target,weight\n1,2,2\n2,3,4\nTotal,5,6\n", `FILE: line 4: "Total" is not an id`},
	{"source,target,weight\n1,a,2\n2,b,4\nTotal,c,6\n", `FILE: line 4: "Total" is not an id`},
	{"source,target,weight\na,b,2\nb,c,4\nTotal,2,6\n", `FILE: line 4: "Total,2,6" looks like a row of totals`},
	{"source,target,weight\na,b,2\nTotal,,2\n", `FILE: line 3: column 2, "target": the vertex is missing`},
	{"id,parent_id,depth\n10,11,1\n12,10,2\n", `FILE: line 1: ` + unclear + `"id" may be a vertex, or number the rows; the columns are "id", "parent_id", "depth"; choose them with parfile.WithEndpoints(from, to)`},
	{"order_id,buyer_id,item_id\n1,2,3\n", "FILE: line 1: " + unclear + `"item_id" is named like one`},
	{"foo,bar,start,end\n1,2,100,160\n", "FILE: line 1: " + unclear + `"start" and "end" fit, but "foo" comes first`},
	{"foo,bar,target\n1,2,0\n", "FILE: line 1: " + unclear + `"target" is named like one`},
	{"n,src_ip,dst_ip,src_port,dst_port\n1,2,3,4,5\n", "FILE: line 1: " + unclear + `"src_ip" and "dst_ip" fit, but so do`},
	{"node,weight\n1,2\n", "FILE: line 1: " + unclear + "fewer than two"},
	{"# weight,foo,bar\n5,1,2\n", "FILE: line 2: " + unclear + "line 1 says"},
	{"1082040961 1 2\n1082040962 2 3\n", "FILE: line 1: " + unclear + "column 1 looks like times; the file has no header, and its 3 columns start with"},
	{"2019-03-01,1,2\n2019-03-02,2,3\n", "FILE: line 1: " + unclear},
	{"\"1\" 10 20\n\"2\" 20 30\n", "FILE: line 1: " + unclear + "column 1 looks like the labels"},
	{"x 1 2\ny 2 3\n", "FILE: line 1: " + unclear + "column 3 is more like column 2"},
	{"ann likes bob\nbob knows cy\n", "FILE: line 1: " + unclear + "the first two have no name in common"},
	{",a,b\na,0,1\nb,1,0\n", "FILE: line 1: this is a matrix"},
	{"0,10,20,.5\n1,20,30,.5\n2,30,10,.5\n3,10,40,.5\n", "FILE: line 1: " + unclear + "column 1 looks like the labels"},
	{"1 -> 2\n2 -> 3\n", "FILE: line 1: " + unclear + "column 2 may be a relation"},
	{"head,relation,tail\nparis,capital,france\n", "FILE: line 1: " + unclear + "an arrow"},
	{"Evelyn Jefferson E1 {}\nLaura Mandeville E2 {}\n", "FILE: line 1: the names seem to have the separator in them"},
	{"ann,bob,-\ncy,dan,2\ndan,eve,3\n", `FILE: line 1: column 3: "-" is not a number`},
	{"from,to\na,b\nb,NULL\n", `FILE: line 3: column 2, "to": "NULL" may say that the vertex is missing`},
	{"From,To,Cost\n1,2,$30\n", `FILE: line 2: column 3, "Cost": "$30" is not a number`},
	{"source,target,weight\n1,2,3\n2,3\n", `FILE: line 3: column 3, "weight": the cell is empty`},
	{"1,2,\"x\n2,3,y\n", "FILE: line 1: a quote opens in this line"},
	{"from,to,cost,length\n1,2,3,4\n", `FILE: line 1: both "cost" and "length" may be the weight`},
	{"source,target,score\n1,2,NA\n2,3,5\n", `FILE: line 2: column 3, "score": "NA" is not a number; if that column is not the weight`},
	{"source,target,score\n2,3,5\n1,2,NA\n", `FILE: line 3: column 3, "score": "NA" is not a number`},
	{"source,target,foo\n1,2,\n2,3,5\n", `FILE: line 2: column 3, "foo": the cell is empty`},
	{"source,target,foo\n1,2,O.7\n2,3,0.5\n", `FILE: line 2: column 3, "foo": "O.7" is not a number`},
	{"1 2 heavy\n2 3 5\n", `FILE: line 1: column 3: "heavy" is not a number`},
	{"1 2 {'weight': 'a'}\n", `FILE: line 1: the key "weight": "'a'" is not a number`},
	{"1 2 {'weight': 0,5}\n", `FILE: line 1: "{'weight': 0,5}" is not a dict`},
	{"1;2;3\n2;3;1,125\n", `FILE: line 2: "1,125" is ambiguous`},
	{"1;2;1.125\n2;3;0,5\n", `FILE: line 1: "1.125" is ambiguous`},
	{"from to\n1 2 5\n2 3 7\n", "FILE: line 2: there are 3 columns, but line 1 names 2"},
	{"1,2,a\n3,4,\"b\n5,6,c\n", "FILE: line 2: a quote opens in this line, and is not closed"},
	{"1,2,a\n3,4,\"b\n5,6,\"c\"\n", `FILE: line 2: a quote opens in this line, and "c\"" follows the quote that closes it in line 3`},
	{"1,2,\"a\nb\"\n3,x,c\n4,5,d\n", `FILE: line 3: "x" is not an id`},
	{"1 2\n\n-3 4\n", `FILE: line 3: "-3" is not an id`},
	{"1 2\n1.5 4\n", `FILE: line 2: "1.5" is not an id`},
	{"1;2\n1.000;4\n", `FILE: line 2: "1.000" is ambiguous`},
	{"1,2\n1,,4\n3,4\n", `FILE: line 2: "1,,4" has 3 columns, but line 1 has 2`},
	{"1\n", "FILE: line 1: want two vertices"},
	{"5 5 1\n1 2\n", `FILE: line 1: "5 5 1" has 3 columns, but line 2 has 2`},
	{"1 18446744073709551616\n", `FILE: line 1: "18446744073709551616" is too large`},
	{"1\x00 \x002\x00", "FILE: line 1: this is not text"},
	{"PK\x03\x04", "FILE: this is a zip archive"},
	{strings.Repeat("\x00", 257) + "ustar\x00", "FILE: this is a tar archive"},
	{"\x93NUMPY", "FILE: this is a .npy file"},
}

func TestEdgeLists(t *testing.T) {
	for k, c := range edgeLists {
		expectInTurn(t, k, c[0], graph, c[1])
	}
}

func TestOptionsSettleDoubts(t *testing.T) {
	for k, c := range []struct {
		file    string
		options []Option
		want    string
	}{
		{"id,parent_id,depth\n20,1,.5\n1,300,-2\n", []Option{WithEndpoints("Parent ID", "1")}, weighted},
		{"7 1 20 .5\n8 300 1 -2\n", []Option{WithEndpoints("2", "3"), WithWeight("4")}, weighted},
		{"from to\n1 1 20\n2 300 1\n", []Option{WithEndpoints("2", "3"), WithWeight("none")}, plain},
		{"from,to,cost,length\n1,20,3,.5\n300,1,NA,-2\n", []Option{WithWeight("length")}, weighted},
		{"1 20 {'capacity': 0.5}\n300 1 {'capacity': -2, 'weight': 7}\n", []Option{WithWeight("capacity")}, weighted},
		{"who,whom\nAnna,Bo\nBo,Cy\n", []Option{WithEndpoints("who", "whom")}, named},
		{"who,whom\nAnna,Bo\nBo,Cy\n", []Option{WithHeader(true)}, named},
		{"from to\nto from\n", []Option{WithHeader(false)}, "[from to] from>to to>from"},
		{"7 007\n0704.0001 7\n", []Option{WithNames(true)}, "[007 0704.0001 7] 0704.0001>7 7>007"},
		{"#go %hpc\n", []Option{WithComments(false)}, "[#go %hpc] #go>%hpc"},
		{"Anna Bo\n#Bo Di\nBo Cy\n", []Option{WithComments(true)}, named},
		{"a,b;c\n", []Option{WithSeparator(';')}, "[a,b c] a,b>c"},
		{matrixFile("coordinate real general|2 2 1|1 2 5"), []Option{WithWeight("none")}, "[1 2] 1>2"},

		{"a b\n", []Option{WithNames(false)}, `FILE: line 1: "a" is not an id`},
		{"from,to\n1,2\n", []Option{WithEndpoints("from", "dest")}, `FILE: line 1: no column is named "dest"; the columns are "from", "to"`},
		{"p,p,q\n1,2,3\n", []Option{WithEndpoints("p", "q")}, `FILE: line 1: several columns are named "p"`},
		{"1 2\n", []Option{WithEndpoints("1", "")}, "FILE: parfile.WithEndpoints needs both"},
		{"1 2 a\n", []Option{WithWeight("3")}, `FILE: line 1: column 3: "a" is not a number`},
	} {
		expectInTurn(t, k, c.file, graphWith(c.options...), c.want)
	}
}

// The sample decides no more than a later line can overturn.
func TestLinesAfterTheSample(t *testing.T) {
	settings := []setting{{1, 1 << 16, par.Block}, {3, 1000, par.Cyclic}}
	count := func(w *par.World, path string, layout layout1) (string, error) {
		all, err := graph(w, path, layout)
		return all[strings.LastIndex(all, " ")+1:], err
	}
	for _, c := range [][3]string{
		{"1 2 7\n", "3 4 x\n", `FILE: line 601: column 3: "x" is not a number`},
		{"1 2 x\n", "3 4 0.5\n", `FILE: line 1: column 3: "x" is not a number`},
		{"1 2\n", "a b\n", `FILE: line 601: "a" is not an id`},
		{"1;2;1,125\n", "3;4;0,5\n", "3>4:0.5"},
	} {
		expectOf(t, fileOf(t, "a", strings.Repeat(c[0], 600)+c[1]), settings, count, c[2])
	}
}
